"""What `remove` and `reassign` have said. They change no attempt, so undoing one loses nothing."""

from typing import Any

import sqlalchemy as sql
from pydantic import BaseModel

from autograder.record.tables import CORRECTIONS


class Correction(BaseModel, frozen=True):
    student: str
    new: str | None
    """None for a removal."""
    assignment: str | None = None
    attempts: tuple[int, ...] = ()
    """Those on record that it moves."""
    latest: int = 0
    """The last attempt on record when it was made."""
    channels: tuple[str, ...] = ()
    """Later work under the id follows if it comes in one of these ways."""
    unenrols: bool = False
    """Whether it takes a person off the roster, with all their later work."""

    def moves(self, attempt: int, student: str, channel: str) -> bool:
        is_later_work = attempt > self.latest and student == self.student
        return attempt in self.attempts or (
            is_later_work and (self.unenrols or channel in self.channels)
        )


def read_corrections(db: Any) -> dict[int, Correction]:
    """Those in force, oldest first."""
    rows = db.execute(sql.select(CORRECTIONS).filter_by(undone=False).order_by("id"))
    return {row.id: Correction.model_validate_json(row.correction) for row in rows}


def add_correction(db: Any, correction: Correction) -> None:
    db.execute(CORRECTIONS.insert().values(correction=correction.model_dump_json()))
    db.commit()


def undo_correction(db: Any, number: int) -> None:
    db.execute(CORRECTIONS.update().filter_by(id=number).values(undone=True))
    db.commit()
