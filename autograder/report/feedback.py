"""One self-contained page for each student.

It is built from the student's own cells and from `Question.failure`. Test cells, their outputs
and the instructor's text are never read, so no hidden test or mark scheme can reach it. A rubric's
sentences are written for the student, and appear once the answer is marked. Those that it
missed give the answer away, and appear only once the assignment is closed.
"""

from autograder.checks.checker import Failure
from autograder.grades.ledger import Standing
from autograder.model.result import Question
from autograder.notebooks.cells import Notebook
from autograder.output.files import write_whole
from autograder.report.pages import template
from autograder.report.work import notebooks_as_run, parts_of
from autograder.store.folder import GradingFolder


def _lessons(standing: Standing) -> list[tuple[Failure, list[Question]]]:
    """Tests that fail for one reason share one explanation."""
    grouped: dict[object, tuple[Failure, list[Question]]] = {}
    for answer in standing.answers:
        question = answer.question
        if (failure := question.failure) and answer.score < question.points:
            reason = failure.mistake or failure
            grouped.setdefault(reason, (failure, []))[1].append(question)
    return list(grouped.values())


def render_feedback(standing: Standing, notebooks: dict[str, Notebook], scaled: str = "") -> str:
    """`scaled` is the mark as the platform shows it, where that has another scale."""
    return template("feedback.html").render(
        standing=standing,
        row=standing.row,
        scaled=scaled,
        lessons=_lessons(standing),
        work={name: list(parts_of(notebook)) for name, notebook in notebooks.items()},
        comments={answer.place[1:]: answer.judgement.comment for answer in standing.answers},
    )


def write_feedback(folder: GradingFolder, standing: Standing, signature: str) -> None:
    """Write the page, unless it is up to date: its last line says what it was made from."""
    path, stamp = folder.feedback(*standing.case.key), f"\n<!-- {signature} -->\n".encode()
    if not (path.exists() and path.read_bytes().endswith(stamp)):
        notebooks = notebooks_as_run(folder, standing.case.attempt, standing.result)
        write_whole(path, render_feedback(standing, notebooks).encode("utf-8", "replace") + stamp)
