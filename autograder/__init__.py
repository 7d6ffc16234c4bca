"""Grades nbgrader courses. The names in `__all__` and the command's flags are its interface."""

from autograder.api import grade, read_grades
from autograder.vocabulary.errors import GraderError
from autograder.vocabulary.row import Row, Status
from autograder.vocabulary.summary import Summary

__all__ = ["GraderError", "Row", "Status", "Summary", "grade", "read_grades"]
