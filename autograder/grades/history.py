"""Every change to a grade: when, by whom, by which command, and what it was."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from pydantic import BaseModel

from autograder.grades.ledger import Standing
from autograder.store.facts import Fact, user_name
from autograder.store.record import Record

MARK = "mark"
"""In place of the command, for a change that a marker made."""
FINAL = "final mark"
"""Likewise, for a final mark that was set on the marking page."""
UPGRADE = "upgrade"
"""Likewise, for the grades that a folder of an earlier format had."""
DEADLINES = "deadlines"
"""Likewise, for one that an edit of deadlines.toml made."""


class State(BaseModel):
    """What the history remembers of a grade."""

    attempt: int | None = None
    score: float | None = None
    status: str = "removed"
    automatic: float = 0
    marks: dict[str, float] = {}
    """The manual ones, by their questions' titles."""
    comments: str = ""
    lateness: str = ""
    override: str = ""
    moved_to: str = ""

    @classmethod
    def of(cls, standing: Standing) -> "State":
        sentences = [item.text for answer in standing.answers for item in answer.earned]
        return cls(
            attempt=standing.case.attempt.id if standing.case.attempt else None,
            score=standing.row.score,
            status=standing.row.status,
            automatic=standing.result.automatic_score,
            marks={a.question.title: a.score for a in standing.answers if a.given is not None},
            comments=" ".join([*sentences, *standing.comments]),
            lateness=standing.lateness,
            override=standing.override.reason if standing.override else "",
        )


class Change(NamedTuple):
    run: int
    time: datetime
    who: str
    command: str
    student: str
    assignment: str
    before: State | None
    state: State

    @property
    def is_news(self) -> bool:
        """Work that has merely arrived is not, and nor is marking."""
        return self.command != MARK and (
            self.before is not None or self.command not in ("grade", UPGRADE)
        )

    @property
    def causes(self) -> Iterator[str]:
        old, new = self.before or State(), self.state
        if new.override and (old.override, old.score) != (new.override, new.score):
            yield f"final mark set: {new.override}"
        elif old.override and not new.override:
            yield "final mark taken back" if old.attempt == new.attempt else "final mark lapsed"
        elif new.override and old.comments != new.comments:
            yield "comments changed"
        elif new.attempt is None:
            yield f"the work is now {new.moved_to}'s" if new.moved_to else "no work counts now"
        elif old.attempt is None:
            yield "came to count"
        else:
            yield from list(_differences(old, new, self.command)) or [
                f"{old.status} → {new.status}"
            ]


def _differences(old: State, new: State, command: str) -> Iterator[str]:
    def shown(score: float | None) -> str:
        return "no mark" if score is None else f"{score:g}"

    if new.attempt != old.attempt:
        yield "a later attempt" if command == "grade" else "other work counts"
    elif new.automatic != old.automatic:
        yield "graded again"
    for title in old.marks | new.marks:
        if old.marks.get(title) != new.marks.get(title):
            yield f"{title}: {shown(old.marks.get(title))} → {shown(new.marks.get(title))}"
    if old.comments != new.comments:
        yield "comments changed"
    if old.lateness != new.lateness:
        yield new.lateness.rstrip(".") or "no longer late"


def find_changes(
    record: Record, standings: Sequence[Standing], gone: Sequence[tuple[str, str]], command: str
) -> list[Change]:
    """How these grades, and the rows that are gone, differ from their last entries."""
    now = {each.case.key: each for each in standings if each.case.attempt or each.override}
    holders = {each.case.attempt.id: key[0] for key, each in now.items() if each.case.attempt}
    run = 1 + (record.db.execute("SELECT run FROM history ORDER BY id DESC").fetchone() or [0])[0]
    time, changes = datetime.now().astimezone(), []
    for key in [*(standing.case.key for standing in standings), *gone]:
        old, who, cause = _last_state(record, key), user_name(), command
        if key in now:
            new = State.of(now[key])
            who, cause = _attributed(old, new, now[key], command) or (who, cause)
        elif old and (old.attempt or old.override):
            moved_to = holders.get(old.attempt or 0, "")
            new = State(status="moved", moved_to=moved_to) if moved_to else State()
            cause = FINAL if command == MARK and old.override else command
        else:
            continue
        if new != old:
            changes.append(Change(run, time, who, cause, *key, old, new))
    return changes


def _attributed(
    old: State | None, new: State, standing: Standing, command: str
) -> tuple[str, str] | None:
    """Who and what made a change that the running command did not."""
    was, override = old or State(), standing.override
    if was.override != new.override or (override and was.score != new.score):
        return (override.author if override else user_name(), FINAL) if command == MARK else None
    if not old or (old.attempt, old.automatic) != (new.attempt, new.automatic):
        return None
    if old.lateness != new.lateness or "excused" in (old.status, new.status):
        return user_name(), DEADLINES
    made: list[Fact] = [mark for each in standing.answers for mark in each.history]
    made += [*standing.flag_history, *filter(None, [standing.reply])]
    last = max(made, key=lambda fact: fact.id, default=None)
    return (last.author, MARK) if last else None


def _last_state(record: Record, key: tuple[str, str], before: int = 2**62) -> State | None:
    query = """SELECT state FROM history WHERE student = ? AND assignment = ? AND id < ?
        ORDER BY id DESC LIMIT 1"""
    found = record.db.execute(query, (*key, before)).fetchone()
    return State.model_validate_json(found[0]) if found else None


def add_changes(record: Record, changes: Sequence[Change]) -> None:
    rows = [
        (
            *(each.run, f"{each.time:%Y-%m-%d %H:%M:%S%z}", each.who, each.command),
            *(each.student, each.assignment, each.state.attempt, each.state.score),
            *(each.state.status, "; ".join(each.causes)),
            each.state.model_dump_json(exclude_defaults=True),
        )
        for each in changes
    ]
    record.db.executemany(f"INSERT INTO history VALUES (NULL{', ?' * 11})", rows)


def recent_changes(record: Record) -> list[Change]:
    """Those of the last `grade` that changed anything, and all since, but for the markers'."""
    query = """SELECT id, run, time, who, command, student, assignment, state FROM history
        WHERE command != ? AND run >= (
            SELECT coalesce(max(run), 0) FROM history WHERE command = 'grade'
        ) ORDER BY id"""
    changes = []
    for id_, run, time, who, command, *key, state in record.db.execute(query, (MARK,)).fetchall():
        old, new = _last_state(record, (key[0], key[1]), id_), State.model_validate_json(state)
        when = datetime.fromisoformat(time)
        changes.append(Change(run, when, who, command, key[0], key[1], old, new))
    return changes
