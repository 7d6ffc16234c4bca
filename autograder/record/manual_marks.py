"""What a marker has done to an attempt, and how it travels when the attempt changes hands.

Every move, by `remove`, `reassign`, their undoing or a roster, calls `take` and then `put`. A
table of marks that is keyed by an attempt's id or an answer's digest needs nothing here. One that
is keyed by the student needs a field in `ManualMarks`, and a line in each of the two.
"""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from autograder.model.result import Result


class CellMark(BaseModel):
    score: float | None = None
    extra_credit: float | None = None
    waiting: bool = False
    comment: str | None = None


class ManualMarks(BaseModel):
    cells: dict[str, dict[str, CellMark]] = {}
    """By notebook and then by cell."""
    flagged: dict[str, bool] = {}


def take(submitted: Any) -> ManualMarks:
    """From one of nbgrader's submitted assignments, which is left as it is."""
    marks = ManualMarks()
    for entry in submitted.notebooks if submitted else []:
        marks.flagged[entry.name] = bool(entry.flagged)
        cells = marks.cells[entry.name] = {}
        for grade in entry.grades:
            if grade.manual_score is not None or grade.extra_credit is not None:
                cells[grade.name] = CellMark(
                    score=grade.manual_score,
                    extra_credit=grade.extra_credit,
                    waiting=bool(grade.needs_manual_grade),
                )
        for comment in entry.comments:
            if comment.manual_comment:
                cells.setdefault(comment.name, CellMark()).comment = comment.manual_comment
    return marks


def put(marks: ManualMarks, submitted: Any) -> None:
    for entry in submitted.notebooks if submitted else []:
        entry.flagged = marks.flagged.get(entry.name, entry.flagged)
        cells = marks.cells.get(entry.name, {})
        for grade in entry.grades:
            mark = cells.get(grade.name, CellMark())
            grade.manual_score, grade.extra_credit = mark.score, mark.extra_credit
            if mark.score is not None:
                grade.needs_manual_grade = mark.waiting
        for comment in entry.comments:
            comment.manual_comment = cells.get(comment.name, CellMark()).comment


def inherit(
    marks: ManualMarks, result: Result, theirs: ManualMarks, replaced: Result
) -> Iterator[tuple[str, str]]:
    """An unmarked answer keeps the mark that the same answer had in the work that it replaces.

    Yields the notebook and the cell of each that does.
    """
    before = {(q.notebook, q.id, q.answer_digest) for q in replaced.questions}
    for q in result.questions:
        mark = theirs.cells.get(q.notebook, {}).get(q.id)
        is_same = q.by_hand and (q.notebook, q.id, q.answer_digest) in before
        if mark and is_same and q.id not in marks.cells.setdefault(q.notebook, {}):
            marks.cells[q.notebook][q.id] = mark
            yield q.notebook, q.id
