"""Stock nbgrader as an output: a course folder for its `export` and `generate_feedback`."""

import json
import shutil
from collections.abc import Sequence
from datetime import UTC
from pathlib import Path

import sqlalchemy as sql
from alembic.script import ScriptDirectory
from nbformat import from_dict
from nbgrader import api, dbutil, utils

from autograder.grades.answers import Answer
from autograder.grades.ledger import Standing
from autograder.notebooks import cells
from autograder.store.folder import GradingFolder


def write_course(
    root: Path, course_id: str, folder: GradingFolder, final: Sequence[Standing]
) -> None:
    root.mkdir(parents=True)
    (root / "nbgrader_config.py").write_text(
        f"c.CourseDirectory.course_id = {course_id!r}\n", "utf-8"
    )
    url = sql.URL.create("sqlite", database=str(root / "gradebook.db"))
    _create(url)
    with api.Gradebook(url, course_id) as book:
        for standing in final:
            _add(book, standing, folder)
            _copy_files(root, standing, folder)


def _create(url: sql.URL) -> None:
    """As nbgrader would, but without the `alembic` command that it looks for on PATH."""
    engine = sql.create_engine(url)
    api.Base.metadata.create_all(engine)
    with engine.begin() as db:
        db.execute(sql.text("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)"))
        head = {"head": ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()}
        db.execute(sql.text("INSERT INTO alembic_version VALUES (:head)"), head)
    engine.dispose()


def _add(book: api.Gradebook, standing: Standing, folder: GradingFolder) -> None:
    row, attempt = standing.row, standing.answers[0].attempt
    if row.assignment not in {assignment.name for assignment in book.assignments}:
        book.add_assignment(row.assignment)
        for name in standing.result.notebooks:
            _add_notebook(book, row.assignment, name, folder.as_run(attempt, name))
    book.update_or_create_student(row.student, last_name=row.name or None)
    time = attempt.sender.submitted_at
    timestamp = time.astimezone(UTC).replace(tzinfo=None) if time and time.tzinfo else time
    with book.db.no_autoflush:  # Or SQLAlchemy warns of rows that nbgrader has yet to add.
        work = book.add_submission(row.assignment, row.student, timestamp=timestamp)
    grades = {(entry.name, each.name): each for entry in work.notebooks for each in entry.grades}
    comments = {
        (entry.name, each.name): each for entry in work.notebooks for each in entry.comments
    }
    for answer in standing.answers:
        grade = grades[answer.place[1:]]
        grade.auto_score, grade.manual_score = answer.question.score, answer.given
        grade.extra_credit = answer.mark and answer.mark.extra_credit
        grade.needs_manual_grade = False
        if comment := comments.get(answer.place[1:]):
            comment.manual_comment = _comment(answer)
    # nbgrader has one place for what parts the final mark from the sum of the questions.
    work.notebooks[0].late_submission_penalty = sum(a.score for a in standing.answers) - (
        row.score or 0
    )
    book.db.commit()


def _add_notebook(book: api.Gradebook, assignment: str, name: str, as_run: Path) -> None:
    notebook = from_dict(json.loads(as_run.read_bytes()))
    book.add_notebook(name, assignment)
    for cell in notebook.cells:
        where = (cells.grade_id(cell), name, assignment)
        worth = {"max_score": cells.points(cell), "cell_type": cell.cell_type}
        if utils.is_grade(cell):
            book.add_grade_cell(*where, **worth)
        if utils.is_task(cell):
            book.add_task_cell(*where, **worth)
        if utils.is_solution(cell):
            book.add_solution_cell(*where)


def _comment(answer: Answer) -> str | None:
    return (
        " ".join([*(item.text for item in answer.earned), answer.judgement.comment]).strip() or None
    )


def _copy_files(root: Path, standing: Standing, folder: GradingFolder) -> None:
    attempt, home = standing.answers[0].attempt, Path(*standing.case.key)
    shutil.copytree(folder.handed_in(attempt), root / "submitted" / home)
    (root / "autograded" / home).mkdir(parents=True)
    for name in standing.result.notebooks:
        shutil.copy(folder.as_run(attempt, name), root / "autograded" / home)
