"""Everything that the record can hold. A fact is only ever added: none is changed or deleted.

Grading folders store these classes' names and fields, so a release may add one but not rename it.
"""

import getpass
from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field, field_validator

from autograder.model.note import Note
from autograder.model.result import Result
from autograder.model.row import Status
from autograder.model.submission import Sender


def user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run as a user who has no name.
        return "unknown"


class Fact(BaseModel, frozen=True, defer_build=True):
    id: int = 0
    """Given by the record. A later fact has a greater one."""
    time: datetime = Field(default_factory=lambda: datetime.now().astimezone())
    author: str = Field(default_factory=user_name)

    def content(self) -> dict[str, object]:
        """What it says, apart from who said it and when."""
        return self.model_dump(exclude={"id", "time", "author"})

    def topic(self) -> str:
        """What it is about beyond one attempt, for other attempts to find it by."""
        return ""

    def interests(self) -> Iterable[str]:
        """The topics whose facts bear on its attempt's grade."""
        return ()


class Start(Fact, frozen=True):
    identity: str
    """Tells this record, and its copies, from any other."""


# The course.


class Maximum(Fact, frozen=True):
    assignment: str
    points: float


class Closing(Fact, frozen=True):
    """No more work will be taken, so feedback may show what a full answer has."""

    assignment: str
    closed: bool


class Book(Fact, frozen=True):
    """Where the sections that hints cite can be read, from now on."""

    links: dict[str, str]


class Wording(BaseModel, frozen=True):
    points: float = Field(allow_inf_nan=False)
    text: str = Field(min_length=1, max_length=2_000)
    retired: bool = False
    """No longer offered. An answer that has it keeps it."""


class Item(Fact, frozen=True):
    """A rubric item, as it stands from now on."""

    assignment: str
    cell: str
    key: str
    wording: Wording
    shipped: Wording | None = None
    """As the course last gave it. None for a marker's own."""
    rank: int = 0
    edits: dict[str, int] = {}
    """The serial number of each writer's last change to it. The latest writer comes last."""

    @property
    def is_expected(self) -> bool:
        """Whether every answer should have it. A marker's own is often for a special case."""
        return bool(self.shipped) and not self.wording.retired and self.wording.points > 0


# The class.


class Enrolled(NamedTuple):
    """One line of a roster."""

    ids: dict[str, str]
    """By their columns' titles. The first is the one to show; "canvas" is Canvas's user id."""
    name: str = ""


class Roster(Fact, frozen=True):
    source: str
    """Which kind of table it is. A later one of the same kind corrects an earlier one."""
    lines: tuple[Enrolled, ...]


class Teams(Fact, frozen=True):
    """The assignment is teamwork. With no members, it is not after all."""

    assignment: str
    """Empty for groups that are only known of, and that `--teams` would use."""
    members: dict[str, str]
    """The team, by any id of the student."""


class Statement(Fact, frozen=True):
    """What a platform says of one participant in one assignment, apart from their files."""

    assignment: str
    platform: str
    key: str
    """The id that its download gives them."""
    student: str = ""
    """An id of theirs in a roster. Empty under blind marking."""
    name: str = ""
    team: str = ""
    state: Literal["submitted", "draft", "reopened", "nothing", "excused", "unknown"] = "unknown"
    modified: datetime | None = None
    """When the submission last changed. Naive, and good only for comparing with others of these."""
    submitted_at: datetime | None = None
    seconds_late: float | None = None
    """Past this student's own deadline; 0 if on time, and None if it does not say."""
    due: datetime | None = None
    extension: datetime | None = None
    deducts_itself: bool = False
    """Whether the platform takes marks off for lateness."""
    work: str = ""
    """The work that came with this statement, and that its lateness is about."""


class Correction(Fact, frozen=True):
    """A `remove` or a `reassign`, or the undoing of one."""

    student: str
    new: str | None
    """None for a removal."""
    assignment: str | None = None
    attempts: tuple[int, ...] = ()
    """Those on record that it moves."""
    latest: int = 0
    """Attempts with a greater id came after it."""
    channels: tuple[str, ...] = ()
    """Later work under the id follows if it comes in one of these ways."""
    unenrols: bool = False
    """Whether it takes a person off the roster, with all their later work."""
    is_undo: bool = False
    undoes: int = 0
    """The correction that it takes back. It then does nothing else."""


# The work.


class Attempt(Fact, frozen=True):
    """One version of someone's work. Its files are in the grading folder, under `folder`."""

    assignment: str
    sender: Sender
    folder: str
    upload_id: str = ""
    files: tuple[str, ...] = ()
    """A digest of each file, sorted."""
    work: str
    """One digest of them all."""
    notebooks: tuple[str, ...] = ()
    extras: tuple[str, ...] = ()
    other_files: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    problem: Status | None = None
    is_migrated: bool = False
    """From a format that did not keep when work arrived, and took untimed work as on time."""
    replaces: tuple[str, ...] = ()
    """Earlier uploads, which such a format knew of but kept no attempt for."""


class Basis(BaseModel, frozen=True):
    """All that a result depends on, apart from the student's files."""

    tests: str
    limits: str = ""
    timeout: float = 0
    packages: dict[str, str] = {}
    """The versions of those that the notebooks import; "" for one that was not installed."""


class Grading(Fact, frozen=True):
    """What the tests made of an attempt. The latest one counts."""

    attempt: int
    assignment: str
    basis: Basis
    result: Result

    def topic(self) -> str:
        version = self.result.version
        return f"{self.assignment} id {version.id}" if version and version.id else ""

    def interests(self) -> Iterable[str]:
        written = (question for question in self.result.questions if question.likeness)
        topics = [self.topic(), *(twins(self.assignment, q.id, q.likeness) for q in written)]
        return filter(None, topics)


def twins(assignment: str, cell: str, likeness: str) -> str:
    """The topic of the marks that identical answers share."""
    return f"{assignment} {cell} {likeness}"


# What people decide.


class Judgement(BaseModel, frozen=True):
    """What a marker says of an answer. With no item and no adjustment, it has no mark."""

    items: tuple[str, ...] = ()
    adjustment: float | None = Field(default=None, allow_inf_nan=False)
    """A mark that was typed, less what its items were worth."""
    comment: str = ""

    @field_validator("items")
    @classmethod
    def _as_a_set(cls, items: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(sorted(set(items)))


class Decision(Fact, frozen=True):
    attempt: int
    writer: str = ""
    """The tab or the pack that it came from."""
    serial: int = 0
    """Rises with each of that writer's changes."""
    cause: str = ""
    """Where nobody made it on the page."""


class Mark(Decision, frozen=True):
    """A judgement of one answer. It holds wherever the student has that answer, or that work."""

    notebook: str
    cell: str
    answer: str
    """The digest of the answer that was read."""
    work: str = ""
    """The work that it was read in, where an edited assignment may give it another digest."""
    read: int = 0
    """The attempt that the marker had in front of them."""
    judgement: Judgement = Judgement()
    score: float | None = None
    """As it was given. The rubric's points may have changed since."""
    extra_credit: float | None = None
    decided: bool = True
    """False if only the comment was touched, which confirms no mark."""
    shared_with: str = ""
    """The topic of identical answers, if it is meant for them too."""
    refused: Literal["conflict", "changed"] | None = None
    is_unaware: bool = False
    """Its marker had not seen another's refused mark, so it settles no dispute."""
    reopens: bool = False
    """It undoes the settling of a dispute."""

    def topic(self) -> str:
        return self.shared_with


class Flag(Decision, frozen=True):
    """A person raises a flag, or clears all those that they have seen."""

    flagged: bool
    comment: str = ""
    seen: str = ""
    """For a clearing: the digest of the work, and of the grader's reasons to flag it."""
    undoes: int = 0
    """The serial number of its writer's flag that it takes back. It then does nothing else."""


class Share(Fact, frozen=True):
    """These answers went into a marker's pack."""

    assignment: str
    cell: str
    marker: str
    attempts: tuple[int, ...]


class Override(Fact, frozen=True):
    """A final mark for the whole assignment, whatever its parts and the late policy come to."""

    assignment: str
    student: str
    work: str
    """The work that counted then, if any. Other work ends the override."""
    score: float | None
    """None takes an earlier override back."""
    reason: str


class Reply(Fact, frozen=True):
    """A word to one student about the whole assignment, as after a regrade request."""

    assignment: str
    student: str
    work: str
    """The work that counted then, if any. Other work ends the reply."""
    text: str


class Delivery(NamedTuple):
    mark: float
    """On the platform's scale."""
    comment: str = ""
    page: str = ""
    """The digest of the feedback page, if one went."""
    attempt: int = 0
    """The work that it was for, since the record may have no roster with the platform's ids."""


class Sent(Fact, frozen=True):
    """What left for a platform, by the id that it gives each student."""

    assignment: str
    platform: str
    deliveries: dict[str, Delivery]
