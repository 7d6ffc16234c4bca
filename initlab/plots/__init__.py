"""The figures that the book and the model check draw, in one style."""
