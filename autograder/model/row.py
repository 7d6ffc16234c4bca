"""One student's grade on one assignment: a line of grades.csv."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    GRADED = "graded"
    """Final. Only these marks leave in an export."""
    NEEDS_MARKING = "needs-marking"
    """A written answer awaits its mark. The score is what has been earned so far."""
    FLAGGED = "flagged"
    """Held back until a person settles what the note says."""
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
    is_flagged: bool = False
    """Also while it awaits a mark, when its status does not say so."""

    @property
    def who(self) -> str:
        return f"{self.student} ({self.name})" if self.name else self.student
