"""nbgrader's gradebook, with one more table that holds each submission's `Result`.

A submission's scores and its result change in one transaction, so a killed run loses neither.
"""

import contextlib
import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import sqlalchemy as sql
from alembic.script import ScriptDirectory
from nbgrader import api, dbutil

from autograder.course.assignment import Assignment
from autograder.output.files import replacing
from autograder.record.cell_tables import sync_assignment
from autograder.vocabulary.errors import GraderError
from autograder.vocabulary.note import Kind, Note
from autograder.vocabulary.result import Question, Result

_RESULTS = sql.Table(
    "autograder_result",
    sql.MetaData(),
    sql.Column("student", sql.Text, primary_key=True),
    sql.Column("assignment", sql.Text, primary_key=True),
    sql.Column("result", sql.Text, nullable=False),
)

Key = tuple[str, str]
"""A student and an assignment."""


class Mark(NamedTuple):
    score: float
    waiting: bool
    by_hand: bool


@dataclass
class Marks:
    """What the gradebook holds for one submission, by notebook and cell."""

    scores: dict[tuple[str, str], Mark] = field(default_factory=dict)
    comments: dict[tuple[str, str], str] = field(default_factory=dict)
    flagged: bool = False


def key_of(result: Result) -> Key:
    return result.submission.student, result.submission.assignment


def _create(path: Path, course_id: str) -> None:
    """Whole or not at all, and without the `alembic` command that nbgrader looks for on PATH."""
    head = ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()
    with replacing(path) as draft, patch.object(api, "get_alembic_version", lambda: head):
        api.Gradebook(database_url(draft), course_id).close()


def database_url(path: Path) -> Any:
    return sql.URL.create("sqlite", database=str(path), query={"timeout": "60"})


@contextlib.contextmanager
def open_gradebook(path: Path, course_id: str = "") -> Iterator["Gradebook"]:
    try:
        if not path.exists():
            _create(path, course_id)
        with api.Gradebook(database_url(path), course_id) as book:
            _RESULTS.create(book.engine, checkfirst=True)
            yield Gradebook(book, path)
    except sql.exc.DatabaseError as error:
        raise GraderError(f"{path} cannot be used: {error.orig}.") from None


class Gradebook:
    def __init__(self, book: Any, path: Path) -> None:
        self._book, self._db, self._path = book, book.db(), path
        # Or each commit would have the assignment's cells read again.
        self._db.expire_on_commit = False
        self._assignments: dict[str, Any] = {}

    def sync(self, assignment: Assignment) -> None:
        def back_up() -> None:
            """Removing a cell removes its marks."""
            shutil.copy(self._path, self._path.with_stem(f"before-{assignment.digest[:8]}"))

        sync_assignment(self._book, assignment, back_up)
        self._db.expire_all()
        self._assignments[assignment.name] = self._book.find_assignment(assignment.name)

    def results(self) -> dict[Key, Result]:
        rows = self._db.execute(sql.select(_RESULTS).order_by("assignment", "student"))
        return {
            (row.student, row.assignment): Result.model_validate_json(row.result) for row in rows
        }

    def max_scores(self) -> dict[str, float]:
        return {row.name: row.max_score for row in self._db.query(api.Assignment)}

    def forget(self, key: Key) -> None:
        self._db.execute(_RESULTS.delete().filter_by(student=key[0], assignment=key[1]))
        self._db.commit()

    def mark_stale(self, result: Result) -> None:
        """Before its files are replaced, so that a killed run cannot leave them mismatched."""
        self._store(result.model_copy(update={"fingerprint": ""}))

    def record(self, result: Result, previous: Result | None) -> None:
        """Store automatic scores. Manual marks and comments are never touched."""
        student, name = key_of(result)
        if assignment := self._assignments.get(name):
            query = self._db.query(api.SubmittedAssignment)
            submitted = query.filter_by(student_id=student, assignment_id=assignment.id).first()
            if submitted or result.questions:
                self._record_scores(result, previous, assignment, submitted)
        self._store(result)

    def _store(self, result: Result) -> None:
        values = [*key_of(result), result.model_dump_json(exclude_defaults=True)]
        self._db.execute(
            _RESULTS.insert().prefix_with("OR REPLACE"),
            dict(zip(_RESULTS.c.keys(), values, strict=True)),
        )
        self._db.commit()

    def _record_scores(
        self, result: Result, previous: Result | None, assignment: Any, submitted: Any
    ) -> None:
        sent = result.submission
        with self._db.no_autoflush:
            if not (student := self._db.get(api.Student, sent.student)):
                self._db.add(student := api.Student(id=sent.student))
            student.last_name = student.last_name or sent.name or None
            if submitted is None:
                submitted = api.SubmittedAssignment(student=student, assignment_id=assignment.id)
                self._db.add(submitted)
            if sent.submitted_at and sent.submitted_at.tzinfo:
                submitted.timestamp = sent.submitted_at.astimezone(UTC).replace(tzinfo=None)

            now = {(q.notebook, q.id): q for q in result.questions}
            then = {(q.notebook, q.id): q for q in previous.questions} if previous else {}
            if previous and previous.work_digest == result.work_digest:
                then = now  # The same files can read differently once the assignment is edited.
            flags = {note.text for note in result.notes if note.flag}
            # A flag that the instructor has cleared stays cleared, unless there is a new reason.
            same_flags = previous and flags == {n.text for n in previous.notes if n.flag}
            entries = {entry.notebook_id: entry for entry in submitted.notebooks}
            for notebook in assignment.notebooks:
                if not (entry := entries.get(notebook.id)):
                    entry = api.SubmittedNotebook(notebook_id=notebook.id, assignment=submitted)
                    self._db.add(entry)
                if not same_flags:
                    entry.flagged = bool(flags)
                for cell, grade in self._rows(
                    entry, api.Grade, entry.grades, notebook.grade_cells + notebook.task_cells
                ):
                    place = (notebook.name, cell.name)
                    result.notes += _update(grade, now.get(place), then.get(place))
                self._rows(
                    entry,
                    api.Comment,
                    entry.comments,
                    notebook.solution_cells + notebook.task_cells,
                )

    def _rows(self, entry: Any, table: Any, rows: list[Any], cells: list[Any]) -> list[Any]:
        """Each cell with its row in this table, which is added if it is new."""
        by_cell = {row.cell_id: row for row in rows}
        for cell in cells:
            if cell.id not in by_cell:
                by_cell[cell.id] = table(cell_id=cell.id, notebook=entry)
                self._db.add(by_cell[cell.id])
        return [(cell, by_cell[cell.id]) for cell in cells]

    def marks(self) -> dict[Key, Marks]:
        found: dict[Key, Marks] = defaultdict(Marks)
        grade, comment = api.Grade, api.Comment
        columns = (grade.score, grade.needs_manual_grade, grade.manual_score)
        for key, place, flagged, score, waiting, manual in self._of_cells(grade, *columns):
            found[key].scores[place] = Mark(score, waiting, manual is not None)
            found[key].flagged |= bool(flagged)
        for key, place, _, text in self._of_cells(comment, comment.manual_comment):
            if text:
                found[key].comments[place] = text
        return found

    def _of_cells(self, table: Any, *columns: Any) -> Iterator[Any]:
        entry, submitted = api.SubmittedNotebook, api.SubmittedAssignment
        names = (submitted.student_id, api.Assignment.name, api.Notebook.name, api.BaseCell.name)
        query = (
            sql.select(*names, entry.flagged, *columns)
            .select_from(table)
            .join(api.BaseCell, api.BaseCell.id == table.cell_id)
            .join(entry, entry.id == table.notebook_id)
            .join(api.Notebook, api.Notebook.id == entry.notebook_id)
            .join(submitted, submitted.id == entry.assignment_id)
            .join(api.Assignment, api.Assignment.id == submitted.assignment_id)
        )
        for row in self._db.execute(query):
            yield (row[0], row[1]), (row[2], row[3]), *row[4:]


def _update(grade: Any, now: Question | None, then: Question | None) -> list[Note]:
    """Returns why a manual mark here needs another look, if it does."""
    grade.auto_score = now.score if now else None
    if grade.manual_score is None:
        grade.needs_manual_grade = grade.auto_score is None
        return []
    if now and grade.manual_score > now.points:
        grade.needs_manual_grade = True
        return [Kind.MARK_TOO_HIGH.note(cell=now.id, mark=grade.manual_score, points=now.points)]
    if now and (then is None or then.answer_digest != now.answer_digest):
        grade.needs_manual_grade = True
    return [Kind.MARK_OUTDATED.note(cell=now.id)] if now and grade.needs_manual_grade else []
