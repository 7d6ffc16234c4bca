"""What one student handed in for one assignment."""

from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from autograder.model.note import Note
from autograder.model.row import Status

UNKNOWN_ASSIGNMENT = "unknown"
ANONYMOUS = "anon_"
"""How an id starts where Canvas hides the student."""


class Sender(BaseModel, frozen=True):
    """Who sent some files and when, as the download says. No roster or correction changes it."""

    id: str
    name: str = ""
    platform: str = ""
    """Empty for a plain folder."""
    origin: str = ""
    """The graded file's path inside the download."""
    alone: bool = False
    """Whether the instructor named the notebook by itself, as one that came by email."""
    other_id: str = ""
    """A second id that the download may mean. The roster decides between the two."""
    partners: tuple[str, ...] = ()
    """Everyone who handed this in together, where the download lists several."""
    submitted_at: datetime | None = None
    """Naive where the platform writes local time with no zone."""
    late: bool = False
    """The platform's own late flag."""
    serial: int = 0
    """Rises with each upload, where the platform gives no time of submission."""

    @property
    def channel(self) -> str:
        """The way that the work came: alone, from a platform, or in a plain folder."""
        return "alone" if self.alone else self.platform or "folder"


class Submission(BaseModel):
    student: str
    assignment: str
    notebooks: dict[str, Path] = {}
    """By the name of the assignment's notebook that each one is."""
    extras: dict[str, Path] = {}
    """The student's other files, by their path from the notebook's folder."""
    other_files: list[str] = []
    """The names of all that they sent but notebooks, wherever it lay."""
    notes: list[Note] = []
    problem: Status | None = None
    """Why there is nothing to grade."""
    sender: Sender = Sender(id="")
    upload_id: str = ""
    """Of the file that counts: a digest of its place in the download and its bytes."""
