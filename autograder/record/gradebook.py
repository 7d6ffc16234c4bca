"""The attempts, and nbgrader's tables, which show the attempts that count.

An attempt and its scores change in one transaction, so a killed run loses neither.
"""

import contextlib
import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import sqlalchemy as sql
from nbgrader import api

from autograder.course.assignment import Assignment
from autograder.model.errors import GraderError
from autograder.model.note import Kind, Note
from autograder.model.result import Question, Result
from autograder.model.submission import Submission
from autograder.output.files import replacing
from autograder.record import manual_marks, mark_log
from autograder.record.attempt import Attempt
from autograder.record.cell_tables import sync_assignment
from autograder.record.manual_marks import ManualMarks
from autograder.record.rubric import Wording
from autograder.record.tables import ATTEMPTS, MARK_LOG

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
    earned: dict[tuple[str, str], list[Wording]] = field(default_factory=dict)
    missed: dict[tuple[str, str], list[Wording]] = field(default_factory=dict)
    """The course's rubric items that a mark by the rubric lacks."""
    flag_remark: str = ""
    """While flagged, why. Afterwards, what the marker told the student."""
    last_author: str = ""


# The revision of nbgrader 0.9's tables, which we write.
SCHEMA = "e43177bfe90b"


def _create(path: Path, course_id: str) -> None:
    """Whole or not at all, and without the `alembic` command that nbgrader looks for on PATH."""
    with replacing(path) as draft, patch.object(api, "get_alembic_version", lambda: SCHEMA):
        api.Gradebook(database_url(draft), course_id).close()


def database_url(path: Path) -> Any:
    return sql.URL.create("sqlite", database=str(path), query={"timeout": "60"})


@contextlib.contextmanager
def open_gradebook(path: Path, course_id: str = "") -> Iterator["Gradebook"]:
    try:
        if not path.exists():
            _create(path, course_id)
        with api.Gradebook(database_url(path), course_id) as book:
            yield Gradebook(book, path)
    except sql.exc.DatabaseError as error:
        raise GraderError(f"{path} cannot be used: {error.orig}.") from None


class Gradebook:
    def __init__(self, book: Any, path: Path) -> None:
        self._book, self.db, self._path = book, book.db(), path
        # Or each commit would have the assignment's cells read again.
        self.db.expire_on_commit = False
        self._assignments: dict[str, Any] = {}
        self._parsed: dict[str, Result] = {}

    @contextlib.contextmanager
    def transaction(self, *, write: bool) -> Iterator[Any]:
        """Markers and `grade` work side by side, so whatever reads in order to write is in one."""
        self.db.commit()
        self.db.execute(sql.text("BEGIN IMMEDIATE" if write else "BEGIN"))
        try:
            yield self.db
        except BaseException:
            self.db.rollback()
            raise
        self.db.commit()

    def sync(self, assignment: Assignment) -> None:
        def back_up() -> None:
            """Removing a cell removes its marks."""
            shutil.copy(self._path, self._path.with_stem(f"before-{assignment.digest[:8]}"))

        sync_assignment(self._book, assignment, back_up)
        self.db.expire_all()

    def attempts(self, *where: Any) -> list[Attempt]:
        """Oldest first. Their results are shared between calls, and must not be changed."""
        attempts = []
        for row in self.db.execute(sql.select(ATTEMPTS).where(*where).order_by("id")).all():
            if row.result not in self._parsed:
                self._parsed[row.result] = Result.model_validate_json(row.result)
            marks = ManualMarks.model_validate_json(row.marks or "{}")
            attempts.append(
                Attempt(row.id, row.student, self._parsed[row.result], row.uploads, marks)
            )
        return attempts

    def next_attempt(self) -> int:
        """An id above any that an attempt has had."""
        query = sql.text("SELECT seq FROM sqlite_sequence WHERE name = :name")
        return int(self.db.execute(query, {"name": ATTEMPTS.name}).scalar() or 0) + 1

    def max_scores(self) -> dict[str, float]:
        return {row.name: row.max_score for row in self.db.query(api.Assignment)}

    def graded_cells(self) -> list[tuple[str, str, str]]:
        """The assignment, notebook and id of each cell that carries marks."""
        return [
            (notebook.assignment.name, notebook.name, cell.name)
            for notebook in self.db.query(api.Notebook)
            for cell in notebook.grade_cells + notebook.task_cells
        ]

    def identity(self) -> str:
        """Tells this gradebook, and its copies, from any other."""
        return str(self.db.scalar(sql.text("SELECT id FROM assignment ORDER BY rowid")))

    def forget(self, key: Key) -> None:
        """For a row that held no work: a file of no known assignment."""
        self.db.execute(ATTEMPTS.delete().filter_by(student=key[0], assignment=key[1]))
        self.db.commit()

    def mark_stale(self, attempt: Attempt) -> None:
        """Before its files are replaced, so that a killed run cannot leave them mismatched."""
        self._change(attempt, result=_stored(attempt.result.model_copy(update={"fingerprint": ""})))
        self.db.commit()

    def record(self, result: Result, previous: Attempt | None) -> None:
        """Store automatic scores. Manual marks and comments are never touched."""
        sent = result.submission
        is_regrade = previous and previous.is_same_work(result)
        with self.transaction(write=True) as db:
            if previous and not is_regrade:
                self._stop_counting(previous)
                # Its files are shelved, so it is no longer stale.
                self._change(previous, result=_stored(previous.result))
            by_hand = bool(previous and self._is_flagged_by_hand(previous))
            self._project(result, previous.result if previous else None, by_hand)
            if previous and is_regrade:
                sent.sender = previous.sender
                uploads = sorted({*previous.uploads, sent.upload_id})
                self._change(previous, result=_stored(result), uploads=uploads)
            else:
                where = {"student": sent.student, "assignment": sent.assignment}
                values = {"uploads": [sent.upload_id], "result": _stored(result)}
                added = db.execute(ATTEMPTS.insert(), where | values)
                if previous:
                    mark_log.carry(db, previous.id, added.lastrowid)

    def lift(self, attempt: Attempt) -> Attempt:
        """Take an attempt out of nbgrader's tables. Returns it with its manual marks."""
        with self.transaction(write=True) as db:
            db.expire_all()
            marks = self._stop_counting(attempt)
            if submitted := self._submitted(attempt.result):
                student = submitted.student
                rows = [r for e in submitted.notebooks for r in (*e.grades, *e.comments, e)]
                for row in [*rows, submitted, *[student] * (len(student.submissions) == 1)]:
                    db.delete(row)
        self.db.expire_all()
        return replace(attempt, student=None, marks=marks)

    def seat(self, attempt: Attempt, result: Result) -> None:
        """Put an attempt and its manual marks into nbgrader's tables, for the result's student."""
        self._project(result, None, False)
        self.db.flush()
        self.db.expire_all()
        manual_marks.put(attempt.marks, self._submitted(result))
        self._change(attempt, student=result.submission.student, result=_stored(result), marks=None)
        self.db.commit()
        self.db.expire_all()

    def reveal(self, anonymous: str, named: Submission) -> None:
        """Say who sent the attempts at one assignment that came under an anonymous id."""
        for attempt in self.attempts():
            if (attempt.assignment, attempt.sender.id) == (named.assignment, anonymous):
                sent = attempt.result.submission.model_copy(update={"sender": named.sent_by})
                self._change(
                    attempt, result=_stored(attempt.result.model_copy(update={"submission": sent}))
                )
        self.db.commit()

    def deleted_by_nbgrader(self) -> list[Key]:
        query = sql.select(api.SubmittedAssignment.student_id, api.Assignment.name)
        present = set(map(tuple, self.db.execute(query.join(api.Assignment))))
        graded = (
            (a.student, a.assignment) for a in self.attempts() if a.student and a.result.questions
        )
        return [key for key in graded if key not in present]

    def _is_flagged_by_hand(self, attempt: Attempt) -> bool:
        log = mark_log.read_log(self.db, MARK_LOG.c.attempt == attempt.id)
        entry = mark_log.in_force(log[attempt.id][mark_log.FLAG])
        return bool(entry and entry.flagged)

    def _stop_counting(self, attempt: Attempt) -> ManualMarks:
        marks = manual_marks.take(self._submitted(attempt.result))
        self._change(attempt, student=None, marks=marks.model_dump_json(exclude_defaults=True))
        return marks

    def _change(self, attempt: Attempt, **values: object) -> None:
        self.db.execute(ATTEMPTS.update().filter_by(id=attempt.id).values(values))

    def _assignment(self, name: str) -> Any:
        if not self._assignments.get(name):
            self._assignments[name] = self.db.query(api.Assignment).filter_by(name=name).first()
        return self._assignments[name]

    def _submitted(self, result: Result) -> Any:
        assignment = self._assignment(result.submission.assignment)
        query = self.db.query(api.SubmittedAssignment).filter_by(
            student_id=result.submission.student
        )
        return assignment and query.filter_by(assignment_id=assignment.id).first()

    def _project(self, result: Result, previous: Result | None, flagged_by_hand: bool) -> None:
        assignment, submitted = (
            self._assignment(result.submission.assignment),
            self._submitted(result),
        )
        if assignment and (submitted or result.questions):
            self._record_scores(result, previous, assignment, submitted, flagged_by_hand)

    def _record_scores(
        self,
        result: Result,
        previous: Result | None,
        assignment: Any,
        submitted: Any,
        flagged_by_hand: bool,
    ) -> None:
        sent = result.submission
        with self.db.no_autoflush:
            if not (student := self.db.get(api.Student, sent.student)):
                self.db.add(student := api.Student(id=sent.student))
            student.last_name = student.last_name or sent.name or None
            if submitted is None:
                submitted = api.SubmittedAssignment(student=student, assignment_id=assignment.id)
                self.db.add(submitted)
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
                    self.db.add(entry)
                if not same_flags:
                    entry.flagged = bool(flags) or flagged_by_hand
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
                self.db.add(by_cell[cell.id])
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
        for row in self.db.execute(query).yield_per(1000):
            yield (row[0], row[1]), (row[2], row[3]), *row[4:]


def _stored(result: Result) -> str:
    return result.model_dump_json(exclude_defaults=True)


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
