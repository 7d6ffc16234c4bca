"""Every mark, comment and flag that anyone has given, applied or not. Nothing is deleted.

nbgrader's tables hold the mark that counts. The latest applied entry says how it came about.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sql
from pydantic import BaseModel, Field, field_validator

from autograder.record.rubric import Rubric
from autograder.record.tables import ATTEMPTS, MARK_LOG

Cell = tuple[str, str]
"""A notebook and a cell's id."""
FLAG: Cell = ("", "")
"""In place of a cell, for the submission's flag."""

Refusal = Literal["conflict", "changed"]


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

    def score(self, rubric: Rubric, most: float) -> float | None:
        if not self.items and self.adjustment is None:
            return None
        total = sum(rubric[id_].wording.points for id_ in self.items) + (self.adjustment or 0)
        return round(min(max(total, 0.0), most), 4)


class Entry(BaseModel, frozen=True):
    judgement: Judgement = Judgement()
    score: float | None = None
    flagged: bool = False
    read: int = 0
    """The attempt that the marker had in front of them."""
    marker: str = ""
    """Who gave the score."""
    author: str = ""
    """Who made this entry, which may be only a comment."""
    time: datetime = Field(default_factory=lambda: datetime.now().astimezone())
    cause: str = ""
    """Where nobody made it on the page."""
    writer: str = ""
    """The tab or the pack that it came from."""
    serial: int = 0
    """Rises with each of that writer's changes."""
    is_shared: bool = False
    """Whether it is meant for any identical answer too."""
    refused: Refusal | None = None

    @property
    def is_by_rubric(self) -> bool:
        """A typed mark with no item says nothing about the items, unless it is 0."""
        return bool(self.judgement.items) or self.score == 0

    def followed_by(self, **changes: object) -> "Entry":
        return Entry.model_validate(self.model_dump(exclude={"time"}) | changes)


Log = dict[int, dict[Cell, list[Entry]]]
"""By attempt and cell, oldest first."""


def read_log(db: Any, *where: Any) -> Log:
    """`where` may speak of the attempts' table too."""
    log: Log = defaultdict(lambda: defaultdict(list))
    query = sql.select(MARK_LOG).join(ATTEMPTS, ATTEMPTS.c.id == MARK_LOG.c.attempt).where(*where)
    for row in db.execute(query.order_by(MARK_LOG.c.id)).all():
        log[row.attempt][row.notebook, row.cell].append(Entry.model_validate_json(row.entry))
    return log


def in_force(history: Sequence[Entry]) -> Entry | None:
    return next((entry for entry in reversed(history) if not entry.refused), None)


def in_dispute(history: Sequence[Entry]) -> Entry | None:
    """A refused mark stays in view until someone decides about it on the page."""
    latest = next((entry for entry in reversed(history) if not entry.cause), None)
    return latest if latest and latest.refused else None


def append(db: Any, attempt: int, cell: Cell, entry: Entry) -> None:
    row = {"attempt": attempt, "notebook": cell[0], "cell": cell[1]}
    db.execute(MARK_LOG.insert(), row | {"entry": entry.model_dump_json()})


def carry(db: Any, old: int, new: int, cells: Iterable[Cell] | None = None) -> None:
    """Where marks stay as one attempt takes another's place, so does their history."""
    log = read_log(db, MARK_LOG.c.attempt == old)[old]
    for cell in list(log if cells is None else cells):
        for entry in log[cell]:
            append(db, new, cell, entry)
