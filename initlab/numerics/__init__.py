"""The mathematics, and the NumPy networks that test it. Nothing here draws or prints."""
