"""One student's standing on one assignment: a line of grades.csv."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    GRADED = "graded"
    NEEDS_MARKING = "needs-marking"
    """A written answer awaits its mark. The score is what has been earned so far."""
    FLAGGED = "flagged"
    """Fully scored, but on a guess that the note explains."""
    UNREADABLE = "unreadable"
    NO_NOTEBOOK = "no-notebook"
    MISSING = "missing"
    """On the roster, with nothing handed in."""
    EXCUSED = "excused"


@dataclass(frozen=True)
class Row:
    student: str
    name: str
    assignment: str
    score: float | None
    """After any late penalty. None, never 0, where nothing could be graded."""
    max_score: float
    status: Status
    note: str = ""
    comments: str = ""
    """The marker's comments on this submission, joined."""
    platform: str = ""
    origin: str = ""
    """The graded file's path inside the download."""
    ids: tuple[tuple[str, str], ...] = ()
    """What a roster or a correction ties to this person: each a platform (or "") and an id."""
    group: str = ""
    """The group whose work this is, if it is a group's."""
    is_flagged: bool = False
    """Also while it awaits a mark, when its status does not say so."""
