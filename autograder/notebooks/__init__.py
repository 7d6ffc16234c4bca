"""Notebook plumbing: what a cell is for, and what its code says."""
