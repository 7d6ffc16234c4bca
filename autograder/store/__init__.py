"""The record of facts, and the files of the grading folder."""
