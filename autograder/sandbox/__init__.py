"""Runs a student's code in a confined child process, and brings back plain data."""
