"""The SQLite file of facts, and the history of the grades that were made from them."""

import contextlib
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from autograder.model.errors import GraderError
from autograder.store.facts import Basis, Fact, Grading

F = TypeVar("F", bound=Fact)

_TABLES = """
CREATE TABLE fact (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, attempt INTEGER, topic TEXT, body);
CREATE INDEX fact_by_kind ON fact (kind);
CREATE INDEX fact_by_attempt ON fact (attempt, kind) WHERE attempt IS NOT NULL;
CREATE INDEX fact_by_topic ON fact (topic) WHERE topic IS NOT NULL;
CREATE TABLE interest (attempt INTEGER, topic TEXT, PRIMARY KEY (attempt, topic)) WITHOUT ROWID;
CREATE TRIGGER no_change BEFORE UPDATE ON fact BEGIN SELECT RAISE(ABORT, 'a fact stays'); END;
CREATE TRIGGER no_loss BEFORE DELETE ON fact BEGIN SELECT RAISE(ABORT, 'a fact stays'); END;

CREATE TABLE history (
    id INTEGER PRIMARY KEY, run INTEGER, time, who, command, student, assignment,
    attempt, score, status, change, state
);
CREATE INDEX history_by_row ON history (student, assignment);
-- The rows as they were last published, so that a command can skip those that it did not touch.
CREATE TABLE published (
    student, name, assignment, score, max_score, status, note, signature,
    PRIMARY KEY (assignment, student)
) WITHOUT ROWID;
"""


def connect(path: Path) -> sqlite3.Connection:
    """With no transaction but those that are asked for, and patient while a marker writes."""
    return sqlite3.connect(path, timeout=60, isolation_level=None)


@contextlib.contextmanager
def open_record(path: Path, *, create: bool = False) -> Iterator["Record"]:
    try:
        with contextlib.closing(connect(path)) as db:
            if create:
                db.executescript(f"BEGIN; {_TABLES} COMMIT;")
            yield Record(db)
    except sqlite3.DatabaseError as error:
        raise GraderError(
            f"{path} cannot be used: {error}. Mend that, and run the same command again."
        ) from None


class Record:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self._parsed: dict[int, Any] = {}

    def facts(self) -> "Facts":
        """The facts so far. Those added afterwards do not show in it."""
        return Facts(self, self._last_id())

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Markers and `grade` work side by side, so whatever reads in order to write is in one."""
        if self.db.in_transaction:
            yield
            return
        self.db.execute("BEGIN IMMEDIATE")
        try:
            with self.db:
                yield
        except BaseException:
            self._parsed.clear()  # The ids of what was rolled back will be given out again.
            raise

    def add(self, *facts: Fact) -> None:
        """All of them or none. Each gets the next id, unless it has one."""
        with self.transaction():
            for fact in facts:
                fact = fact.model_copy(update={"id": fact.id or self._last_id() + 1})
                attempt, body = getattr(fact, "attempt", None), _as_json(fact)
                row = (fact.id, type(fact).__name__, attempt, fact.topic() or None, body)
                self.db.execute("INSERT INTO fact VALUES (?, ?, ?, ?, ?)", row)
                interests = [(attempt, topic) for topic in fact.interests()]
                self.db.executemany("INSERT OR IGNORE INTO interest VALUES (?, ?)", interests)

    def parse(self, kind: type[F], rows: Iterable[tuple[int, str]]) -> list[F]:
        """Each fact is parsed once, since it cannot change."""
        found = []
        for id_, body in rows:
            if id_ not in self._parsed:
                self._parsed[id_] = kind.model_validate_json(body)
            found.append(self._parsed[id_])
        return found

    def _last_id(self) -> int:
        return int(self.db.execute("SELECT max(id) FROM fact").fetchone()[0] or 0)


def _as_json(fact: Fact) -> str:
    # A default that is made afresh each time would be left out as if it were a constant.
    stamp = fact.model_dump_json(include={"time", "author"})
    rest = fact.model_dump_json(exclude={"time", "author"}, exclude_defaults=True)
    return f"{stamp[:-1]},{rest[1:]}"


@dataclass(frozen=True)
class Facts:
    """The record at one moment. Facts are fetched when asked for, and come oldest first."""

    record: Record
    last_id: int
    supposed: Sequence[Fact] = field(default=())
    """Facts about the class that are not on record, to see what would follow from them."""

    def supposing(self, facts: Iterable[Fact]) -> "Facts":
        numbered = enumerate(facts, self.last_id + 1)
        return replace(self, supposed=[fact.model_copy(update={"id": n}) for n, fact in numbered])

    def of(self, kind: type[F]) -> list[F]:
        return self._select(kind, "1") + [each for each in self.supposed if isinstance(each, kind)]

    def about(self, kind: type[F], attempts: Iterable[int]) -> list[F]:
        found = (fact for id_ in attempts for fact in self._select(kind, "attempt = ?", id_))
        return sorted(found, key=lambda fact: fact.id)

    def on(self, kind: type[F], topic: str) -> list[F]:
        return self._select(kind, "topic = ?", topic, index="fact_by_topic")

    def grading(self, attempt: int) -> Grading | None:
        """The latest."""
        query = """SELECT id, body FROM fact INDEXED BY fact_by_attempt
            WHERE attempt = ? AND kind = 'Grading' AND id <= ? ORDER BY id DESC LIMIT 1"""
        found = self.record.parse(Grading, self.record.db.execute(query, (attempt, self.last_id)))
        return found[0] if found else None

    def last_grading(self, assignment: str) -> Grading | None:
        query = """SELECT id, body FROM fact WHERE kind = 'Grading' AND id <= ?
            AND json_extract(body, '$.assignment') = ? ORDER BY id DESC LIMIT 1"""
        rows = self.record.db.execute(query, (self.last_id, assignment))
        return next(iter(self.record.parse(Grading, rows)), None)

    def bases(self) -> dict[int, Basis]:
        """Of each attempt's latest grading, without the cost of reading its result."""
        query = """SELECT attempt, json_extract(body, '$.basis') FROM fact
            WHERE kind = 'Grading' AND id <= ? ORDER BY id"""
        texts = dict(self.record.db.execute(query, (self.last_id,)))
        parsed = {text: Basis.model_validate_json(text) for text in set(texts.values())}
        return {attempt: parsed[text] for attempt, text in texts.items()}

    def last_of(self, *kinds: type[Fact]) -> int:
        """The id of the latest fact of any of these kinds."""
        query = "SELECT max(id) FROM fact WHERE kind = ? AND id <= ?"
        found = (self.record.db.execute(query, (kind.__name__, self.last_id)) for kind in kinds)
        return max(int(each.fetchone()[0] or 0) for each in found)

    def last_by_attempt(self) -> dict[int, int]:
        """For each attempt, the id of the latest fact about it or on a topic that bears on it."""
        query = """SELECT attempt, max(id) FROM (
            SELECT attempt, id FROM fact WHERE attempt IS NOT NULL AND id <= :last
            UNION ALL SELECT attempt, id FROM interest JOIN (
                SELECT topic, max(id) AS id FROM fact
                WHERE topic IS NOT NULL AND id <= :last GROUP BY topic
            ) USING (topic)
        ) GROUP BY attempt"""
        return dict(self.record.db.execute(query, {"last": self.last_id}))

    def _select(self, kind: type[F], where: str, *values: object, index: str = "") -> list[F]:
        table = f"fact INDEXED BY {index}" if index else "fact"
        query = f"SELECT id, body FROM {table} WHERE {where} AND kind = ? AND id <= ? ORDER BY id"
        rows = self.record.db.execute(query, (*values, kind.__name__, self.last_id))
        return self.record.parse(kind, rows)
