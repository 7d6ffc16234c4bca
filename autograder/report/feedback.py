"""One self-contained page for each student.

It is built from the student's own cells and from `Question.failure`. Test cells, their outputs
and the instructor's text are never read, so no hidden test or mark scheme can reach it. A rubric's
sentences are written for the student, and appear once the answer is marked.
"""

import hashlib

from autograder.checks.checker import Failure
from autograder.model.result import Question
from autograder.notebooks.cells import Notebook
from autograder.output.files import write_whole
from autograder.record.folder import GradingFolder
from autograder.record.standing import Standing
from autograder.report.pages import template
from autograder.report.work import notebooks_as_run, parts_of


def _lessons(standing: Standing) -> list[tuple[Failure, list[Question]]]:
    """Tests that fail for one reason share one explanation."""
    grouped: dict[object, tuple[Failure, list[Question]]] = {}
    for question in standing.result.questions:
        if (failure := question.failure) and standing.mark(question).score < question.points:
            reason = failure.mistake or failure
            grouped.setdefault(reason, (failure, []))[1].append(question)
    return list(grouped.values())


def render_feedback(standing: Standing, notebooks: dict[str, Notebook]) -> str:
    work = {name: list(parts_of(notebook)) for name, notebook in notebooks.items()}
    page = template("feedback.html")
    return page.render(standing=standing, row=standing.row, lessons=_lessons(standing), work=work)


def write_feedback(folder: GradingFolder, standing: Standing) -> None:
    """Write the page, unless it is up to date: its last line is a digest of what it shows."""
    row, result = standing.row, standing.result
    given = standing.marks
    marks = [sorted(t.items()) for t in (given.scores, given.comments, given.earned, given.missed)]
    outcome = given.flagged, given.flag_remark, result.model_dump_json()
    shown = repr(
        (row.name, row.status, row.score, row.max_score, standing.lateness, marks, outcome)
    )
    stamp = f"\n<!-- {hashlib.sha256(shown.encode()).hexdigest()} -->\n".encode()
    path = folder.feedback(row.student, row.assignment)
    if path.exists() and path.read_bytes().endswith(stamp):
        return
    notebooks = notebooks_as_run(folder, result)
    write_whole(path, render_feedback(standing, notebooks).encode("utf-8", "replace") + stamp)
