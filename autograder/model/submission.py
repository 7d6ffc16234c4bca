"""What one student handed in for one assignment."""

from datetime import datetime
from pathlib import Path
from typing import ClassVar

from pydantic import BaseModel

from autograder.model.note import Note
from autograder.model.row import Status

UNKNOWN_ASSIGNMENT = "unknown"


class Sender(BaseModel, frozen=True):
    """Who the download said that it was from, before any roster or correction."""

    FOLDER: ClassVar[str] = "folder"

    id: str
    name: str = ""
    platform: str = ""
    origin: str = ""
    alone: bool = False

    @property
    def channel(self) -> str:
        """The way that it came."""
        return "alone" if self.alone else self.platform or self.FOLDER


class Submission(BaseModel):
    student: str
    assignment: str
    name: str = ""
    notebooks: dict[str, Path] = {}
    """By the name of the assignment's notebook that each one is."""
    extras: dict[str, Path] = {}
    """The student's other files, by their path from the notebook's folder."""
    other_files: list[str] = []
    """The names of all that they sent but notebooks, wherever it lay."""
    notes: list[Note] = []
    problem: Status | None = None
    """Why there is nothing to grade."""
    submitted_at: datetime | None = None
    late: bool = False
    platform: str = ""
    origin: str = ""
    given_alone: bool = False
    """Named on the command line, as a replacement that came by email is."""
    serial: int = 0
    """The highest of the platform's upload numbers, where it gives no time."""
    upload_id: str = ""
    """Of the file that counts: a digest of its place in the download and its bytes."""
    seen: list[str] = []
    """The same for each of the student's files, in this run and in earlier ones."""
    sender: Sender | None = None
    """None until `student` may differ from the download's id."""

    @property
    def sent_by(self) -> Sender:
        return self.sender or Sender(
            id=self.student,
            name=self.name,
            platform=self.platform,
            origin=self.origin,
            alone=self.given_alone,
        )
