"""Every change to a grade: when, by whom, by which command, and what it was."""

import getpass
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sql
from pydantic import BaseModel

from autograder.model.row import Status
from autograder.record.gradebook import Key
from autograder.record.reconcile import OUTSIDE
from autograder.record.standing import Standing
from autograder.record.tables import HISTORY

BY_HAND = "by hand"
"""In place of a command, for what is found changed: marks, and deadlines.toml."""
MARK = "mark"
"""The command of a change that the marking page or a pack made."""
FOUND = "format 1"
"""Likewise, for grades that were there before the history began."""


class State(BaseModel):
    attempt: int | None = None
    score: float | None = None
    status: str = "removed"
    automatic: float = 0
    marks: dict[str, float] = {}
    """The manual ones, by their questions' titles."""
    comments: str = ""
    lateness: str = ""
    moved_to: str = ""


class Entry(BaseModel):
    run: int
    time: datetime
    who: str
    command: str
    student: str
    assignment: str
    state: State


class Change(NamedTuple):
    entry: Entry
    before: State | None

    @property
    def is_news(self) -> bool:
        """Work that has merely arrived is not, and nor is marking."""
        if self.entry.command == MARK:
            return False
        return self.before is not None or self.entry.command not in ("grade", BY_HAND, FOUND)

    @property
    def causes(self) -> list[str]:
        old, new = self.before, self.entry.state
        if new.attempt is None:
            return [f"the work is now {new.moved_to}'s" if new.moved_to else "no work counts now"]
        if old is None or old.attempt is None:
            return ["came to count"]
        causes = []
        if new.attempt != old.attempt:
            causes.append(
                "a later attempt" if self.entry.command == "grade" else "other work counts"
            )
        elif new.automatic != old.automatic:
            causes.append("graded again")
        causes += [
            f"{title}: {_mark(old.marks.get(title))} → {_mark(new.marks.get(title))}"
            for title in {**old.marks, **new.marks}
            if old.marks.get(title) != new.marks.get(title)
        ]
        causes += ["comments changed"] * (old.comments != new.comments)
        causes += [new.lateness.rstrip(".") or "no longer late"] * (old.lateness != new.lateness)
        return causes or [f"{old.status} → {new.status}"]


def read_history(db: Any) -> list[Change]:
    latest: dict[Key, State] = {}
    changes = []
    for row in db.execute(sql.select(HISTORY).order_by("id")):
        entry = Entry.model_validate_json(row.entry)
        changes.append(Change(entry, latest.get((entry.student, entry.assignment))))
        latest[entry.student, entry.assignment] = entry.state
    return changes


def note_changes(db: Any, standings: Sequence[Standing], command: str) -> list[Change]:
    """Add each grade that differs from its last entry. Returns the whole history."""
    history = read_history(db)
    then = {(entry.student, entry.assignment): entry.state for entry, _ in history}
    now = {(s.row.student, s.row.assignment): _state(s) for s in standings if s.attempt}
    holders = {state.attempt: key[0] for key, state in now.items()}
    for key, old in then.items():
        moved_to = holders.get(old.attempt, "")
        gone = State(status="moved", moved_to=moved_to) if moved_to else State()
        now.setdefault(key, gone if old.attempt else old)
    command = FOUND if command == BY_HAND and not history else command
    run = history[-1].entry.run + 1 if history else 1
    stamp = {
        "run": run,
        "time": datetime.now().astimezone(),
        "who": user_name(),
        "command": command,
    }
    authors = {(s.row.student, s.row.assignment): s.marks.last_author for s in standings}
    for key, state in now.items():
        if state != then.get(key):
            author = authors.get(key, "")
            is_marking = author not in ("", OUTSIDE) and _is_marking(then.get(key), state)
            made = stamp | ({"who": author, "command": MARK} if is_marking else {})
            entry = Entry.model_validate(
                made | {"student": key[0], "assignment": key[1], "state": state}
            )
            db.execute(HISTORY.insert(), {"entry": entry.model_dump_json(exclude_defaults=True)})
            history.append(Change(entry, then.get(key)))
    db.commit()
    return history


def _is_marking(old: State | None, new: State) -> bool:
    """Whether only what a marker decides has changed."""
    others = {"attempt", "automatic", "lateness"}
    if old is None or Status.EXCUSED in (old.status, new.status):
        return False
    return old.model_dump(include=others) == new.model_dump(include=others)


def _state(standing: Standing) -> State:
    marks = {question.title: standing.mark(question) for question in standing.result.questions}
    return State(
        attempt=standing.attempt,
        score=standing.row.score,
        status=standing.row.status,
        automatic=standing.result.automatic_score,
        marks={title: mark.score for title, mark in marks.items() if mark.by_hand},
        comments=standing.row.comments,
        lateness=standing.lateness,
    )


def _mark(score: float | None) -> str:
    return "no mark" if score is None else f"{score:g}"


def user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run as a user who has no name.
        return "unknown"
