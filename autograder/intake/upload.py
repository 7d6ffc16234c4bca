"""What collecting hands on: one record for each file that a student sent."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path


@dataclass(frozen=True)
class Upload:
    """One file of one student."""

    student: str
    """The folder's name or the platform's id. Safe to use as a folder name."""
    name: str
    """The name to show, or "" where the download gives none."""
    path: Path | None
    """Where the bytes are now. None if there are none to read; `problem` then says why."""
    filename: str
    """The student's own name for the file, with any folders of theirs, joined by "/"."""
    attempt: tuple[float, ...] = ()
    """Orders one student's attempts: the greatest is the latest. Equal where nothing tells."""
    submitted_at: datetime | None = None
    """Naive where the platform writes local time with no zone."""
    late: bool = False
    """The platform's own late flag."""
    platform: str = ""
    """Its name in `lms.PLATFORMS`; "" for a plain folder."""
    download: str = ""
    """The same for all the files of one platform's download; "" outside any."""
    origin: str = ""
    """The file's path inside the download, as the platform wrote it."""
    problem: str = ""
    """Why there are no bytes, worded to follow the file's name: "is an empty zip"."""
    given_alone: bool = False
    """A notebook that the instructor named by itself. It counts as the latest attempt."""
    saved_at: int = 0
    """Orders a student's downloads from a platform that gives no time and no number."""
    other_id: str = ""
    partners: tuple[str, ...] = ()


@dataclass
class Collection:
    uploads: list[Upload] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """Files that belong to no student, each with the reason."""
