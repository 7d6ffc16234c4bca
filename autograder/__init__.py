"""Grades nbgrader courses. The names in `__all__` and the command's flags are its interface."""

from autograder.api import grade, read_grades
from autograder.model.errors import GraderError
from autograder.model.row import Row, Status
from autograder.model.summary import Summary

__all__ = ["GraderError", "Row", "Status", "Summary", "grade", "read_grades"]
