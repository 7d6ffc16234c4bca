"""What grading one submission finds, before a person has marked anything."""

from dataclasses import dataclass, field

from pydantic import BaseModel

from autograder.checks.checker import Failure
from autograder.model.note import Note
from autograder.model.row import Status
from autograder.notebooks.cells import Notebook


@dataclass(slots=True, kw_only=True)
class Question:
    """One cell that carries marks. A large class has too many for each to be a model."""

    notebook: str
    id: str
    title: str
    points: float
    score: float | None
    """None where a person must mark it."""
    as_written: float | None = None
    """The score without a rescue, where the row is flagged for one."""
    by_hand: bool = False
    hidden: bool = False
    failure: Failure | None = None
    """Safe to show: it comes from a process that never saw a hidden test."""
    answer_digest: str = ""
    """Of the work that a mark here is for, to notice when that changes."""
    likeness: str = ""
    """Written answers that share it are identical, and are marked once."""


class Version(BaseModel):
    """Of a personal question."""

    number: int
    """From 0. People are shown one more."""
    id: str
    """As the student typed it; "" if they typed none."""


class Result(BaseModel):
    problem: Status | None = None
    """Why nothing could be graded."""
    notebooks: list[str] = []
    questions: list[Question] = []
    notes: list[Note] = []
    version: Version | None = None

    @property
    def automatic_score(self) -> float:
        return sum(question.score or 0 for question in self.questions)

    @property
    def automatic_points(self) -> float:
        return sum(question.points for question in self.questions if not question.by_hand)


@dataclass
class Graded:
    result: Result
    notebooks: dict[str, Notebook]
    """Repaired and run, by name, as a marker sees them."""
    packages: dict[str, str] = field(default_factory=dict)
    """The versions of those that the notebooks import; "" for one that was not installed."""
