"""Each question of each attempt that counts, with its mark: what the marking page works on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sql
from nbgrader import api

from autograder.model.result import Question
from autograder.record import mark_log
from autograder.record.attempt import Attempt
from autograder.record.gradebook import Gradebook
from autograder.record.mark_log import FLAG, Entry, Judgement, in_dispute, in_force
from autograder.record.rubric import Place
from autograder.record.tables import ATTEMPTS

_GRADE, _COMMENT = api.Grade.__table__, api.Comment.__table__
_SUBMITTED = api.SubmittedNotebook.__table__


@dataclass(slots=True)
class Answer:
    attempt: Attempt
    question: Question
    grade_id: str
    comment_id: str | None
    """nbgrader has no comment for a test, so only the log holds one."""
    score: float | None
    """The manual one."""
    extra_credit: float | None
    waiting: bool
    comment: str
    history: list[Entry]

    @property
    def place(self) -> Place:
        return Place(self.attempt.assignment, self.question.notebook, self.question.id)

    @property
    def entry(self) -> Entry:
        return in_force(self.history) or _NOTHING

    @property
    def judgement(self) -> Judgement:
        """As logged, but for what has since been written straight into nbgrader's tables."""
        logged = self.entry.judgement
        comment = self.comment if self.comment_id else logged.comment
        if self.score != self.entry.score:
            return Judgement(adjustment=self.score, comment=comment)
        if comment != logged.comment:
            return logged.model_copy(update={"comment": comment})
        return logged

    @property
    def state(self) -> str:
        if in_dispute(self.history):
            return "disputed"
        if self.waiting:
            return "unmarked" if self.score is None else "outdated"
        return "automatic" if self.score is None else "marked"

    def log(self, db: Any, entry: Entry) -> None:
        mark_log.append(db, self.attempt.id, self.place[1:], entry)
        self.history.append(entry)

    def give(self, db: Any, entry: Entry, *, with_score: bool = True) -> None:
        """Log the entry, and put it into nbgrader's tables."""
        self.log(db, entry)
        if self.comment_id:
            self.comment = entry.judgement.comment
            comment = _COMMENT.update().filter_by(id=self.comment_id)
            db.execute(comment.values(manual_comment=self.comment or None))
        if with_score:
            self.score = entry.score
            self.waiting = entry.score is None and self.question.score is None
            grade = _GRADE.update().filter_by(id=self.grade_id)
            db.execute(grade.values(manual_score=self.score, needs_manual_grade=self.waiting))

    def drop_extra_credit(self, db: Any) -> None:
        db.execute(_GRADE.update().filter_by(id=self.grade_id).values(extra_credit=None))


@dataclass
class Paper:
    """One student's work on one assignment."""

    attempt: Attempt
    answers: list[Answer]
    flagged: bool
    flag_history: list[Entry]
    row_ids: set[str]
    """Of its notebooks in nbgrader's tables."""

    def log_flag(self, db: Any, entry: Entry) -> None:
        mark_log.append(db, self.attempt.id, FLAG, entry)
        self.flag_history.append(entry)

    def set_flag(self, db: Any, entry: Entry) -> None:
        self.log_flag(db, entry)
        self.flagged = entry.flagged
        rows = _SUBMITTED.update().where(_SUBMITTED.c.id.in_(self.row_ids))
        db.execute(rows.values(flagged=entry.flagged))


_NOTHING = Entry()


def read_papers(gradebook: Gradebook, *where: Any, only: Place | None = None) -> list[Paper]:
    """`where` speaks of the attempts' table. With `only`, each paper has just that answer."""
    db, where = gradebook.db, (*where, ATTEMPTS.c.student.is_not(None))
    where += (ATTEMPTS.c.assignment == only.assignment,) if only else ()
    columns = _GRADE.c["id", "manual_score", "extra_credit", "needs_manual_grade"]
    grades = dict(_rows(db, _GRADE, [*columns, *_SUBMITTED.c["flagged", "id"]], where, only))
    comments = dict(_rows(db, _COMMENT, _COMMENT.c["id", "manual_comment"], where, only))
    log = mark_log.read_log(db, *where)

    papers = []
    for attempt in gradebook.attempts(*where):
        paper = Paper(attempt, [], False, log[attempt.id][FLAG], set())
        for question in attempt.result.questions:
            cell = (question.notebook, question.id)
            if grade := grades.get((attempt.id, *cell)):
                grade_id, score, extra, waiting, flagged, row_id = grade
                comment_id, comment = comments.get((attempt.id, *cell), (None, ""))
                mark = (score, extra, bool(waiting), comment or "", log[attempt.id][cell])
                paper.answers.append(Answer(attempt, question, grade_id, comment_id, *mark))
                paper.flagged |= bool(flagged)
                paper.row_ids.add(row_id)
        papers += [paper] if paper.answers else []
    return papers


def counting_for(gradebook: Gradebook, attempts: Sequence[int]) -> dict[int, int]:
    """For each attempt, the one that counts in its place: itself, or its student's later one."""
    found = {}
    for attempt in gradebook.attempts(ATTEMPTS.c.id.in_(attempts)):
        theirs = {"student": attempt.result.submission.student, "assignment": attempt.assignment}
        later = sql.select(ATTEMPTS.c.id).filter_by(**theirs)
        if id_ := attempt.id if attempt.student else gradebook.db.scalar(later):
            found[attempt.id] = id_
    return found


def attempt_of_notebook(db: Any, row_id: str) -> int | None:
    """By the id under which nbgrader knows a submitted notebook."""
    rows = list(_rows(db, _GRADE, [], [_SUBMITTED.c.id == row_id], None))
    return next((key[0] for key, _ in rows), None)


def _rows(
    db: Any, table: Any, columns: Any, where: Sequence[Any], only: Place | None
) -> Iterator[tuple[tuple[int, str, str], Any]]:
    assignment, notebook, cell, work = (
        kind.__table__
        for kind in (api.Assignment, api.Notebook, api.BaseCell, api.SubmittedAssignment)
    )
    query = sql.select(ATTEMPTS.c.id, notebook.c.name, cell.c.name, *columns).where(
        *where,
        *((notebook.c.name == only.notebook, cell.c.name == only.cell) if only else ()),
        assignment.c.name == ATTEMPTS.c.assignment,
        notebook.c.assignment_id == assignment.c.id,
        cell.c.notebook_id == notebook.c.id,
        work.c.assignment_id == assignment.c.id,
        work.c.student_id == ATTEMPTS.c.student,
        _SUBMITTED.c.assignment_id == work.c.id,
        _SUBMITTED.c.notebook_id == notebook.c.id,
        table.c.notebook_id == _SUBMITTED.c.id,
        table.c.cell_id == cell.c.id,
    )
    return ((row[:3], row[3:]) for row in db.execute(query).yield_per(1000))
