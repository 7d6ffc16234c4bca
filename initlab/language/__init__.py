"""The small language model of "The first hundred steps", and its stored training runs.

Only `runs` can be imported without PyTorch.
"""
