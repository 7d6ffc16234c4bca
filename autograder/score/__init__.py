"""Scores a notebook by one reading of it. `decide.py` is the rule, and the place to start."""
