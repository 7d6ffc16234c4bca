"""Reads lists of people: a platform's gradebook export, or the instructor's own table."""
