"""Export: from graded rows to the files that a learning platform takes back."""

from autograder.export.feedback_zip import write_feedback_zip
from autograder.export.fill import fill_roster
from autograder.export.summary import ExportSummary
from autograder.roster.exports import PLATFORMS

__all__ = ["PLATFORMS", "ExportSummary", "fill_roster", "write_feedback_zip"]
