"""Who was given which answers to mark, and how each marker is getting on."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import sqlalchemy as sql

from autograder.record.answers import Answer
from autograder.record.rubric import Place
from autograder.record.tables import SHARES

Shares = Mapping[tuple[str | None, Place], str]
"""The marker, by student and question."""


class Progress(NamedTuple):
    marker: str
    marked: int
    left: int
    """Of those in their pack."""
    average: float | None


def read_shares(db: Any) -> Shares:
    return {(row.student, Place(*row[:3])): row.marker for row in db.execute(sql.select(SHARES))}


def share(db: Any, marker: str, answers: Iterable[Answer]) -> None:
    for answer in answers:
        row = answer.place._asdict() | {"student": answer.attempt.student, "marker": marker}
        db.execute(SHARES.insert().prefix_with("OR REPLACE"), row)


def progress(answers: Sequence[Answer], shares: Shares) -> list[Progress]:
    """On one question."""
    scores: dict[str, list[float]] = defaultdict(list)
    left: dict[str, int] = defaultdict(int)
    for answer in answers:
        if marker := shares.get((answer.attempt.student, answer.place)):
            left[marker] += answer.waiting
        if not answer.waiting and answer.score is not None:
            scores[answer.entry.marker].append(answer.score)
    return [
        Progress(name, len(scores[name]), left[name], fmean(scores[name]) if scores[name] else None)
        for name in sorted({*scores, *left})
    ]
