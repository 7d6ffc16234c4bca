"""One self-contained page for each student.

It is built from the student's own cells and from `Question.failure`. Test cells, their outputs
and the instructor's text are never read, so no hidden test or mark scheme can reach it.
"""

import hashlib
import json
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from autograder.checks.checker import Failure
from autograder.notebooks import cells
from autograder.notebooks.cells import Notebook
from autograder.output.files import write_whole
from autograder.record.folder import GradingFolder
from autograder.record.standing import Standing
from autograder.report.pages import template
from autograder.vocabulary.result import Question

_LONGEST_COLOURED = 20_000
_LONGEST_SHOWN = 200_000


@cache
def _formatter() -> Any:
    return HtmlFormatter(nowrap=True)


@lru_cache(maxsize=64)
def _coloured(code: str) -> str:
    if len(code) > _LONGEST_COLOURED:
        return code[:_LONGEST_SHOWN]
    return Markup(highlight(code, PythonLexer(), _formatter()))


def _work(notebook: Notebook) -> Iterator[dict[str, Any]]:
    for cell in notebook["cells"]:
        own = cell["metadata"].get("students")
        outputs = [] if cells.is_test(cell) else cell.get("outputs", [])
        if not own:
            outputs = [output for output in outputs if output["output_type"] != "error"]
        if own or outputs:
            source = cell["source"] if own else ""
            yield {
                "id": cells.grade_id(cell),
                "code": _coloured(source) if source and cells.is_code(cell) else "",
                "text": "" if cells.is_code(cell) else source[:_LONGEST_SHOWN],
                "outputs": outputs,
            }


def _lessons(standing: Standing) -> list[tuple[Failure, list[Question]]]:
    """Tests that fail for one reason share one explanation."""
    grouped: dict[object, tuple[Failure, list[Question]]] = {}
    for question in standing.result.questions:
        if (failure := question.failure) and standing.mark(question).score < question.points:
            reason = failure.mistake or failure
            grouped.setdefault(reason, (failure, []))[1].append(question)
    return list(grouped.values())


def render_feedback(standing: Standing, notebooks: dict[str, Notebook]) -> str:
    work = {name: list(_work(notebook)) for name, notebook in notebooks.items()}
    page = template("feedback.html")
    return page.render(standing=standing, row=standing.row, lessons=_lessons(standing), work=work)


def write_feedback(folder: GradingFolder, standing: Standing) -> None:
    """Write the page, unless it is up to date: its last line is a digest of what it shows."""
    row, result = standing.row, standing.result
    marks = sorted(standing.marks.scores.items()), sorted(standing.marks.comments.items())
    outcome = standing.marks.flagged, result.model_dump_json()
    shown = repr(
        (row.name, row.status, row.score, row.max_score, standing.lateness, marks, outcome)
    )
    stamp = f"\n<!-- {hashlib.sha256(shown.encode()).hexdigest()} -->\n".encode()
    path = folder.feedback(row.student, row.assignment)
    if path.exists() and path.read_bytes().endswith(stamp):
        return
    notebooks = {
        name: json.loads(file.read_bytes())
        for name, file in folder.notebooks_of(result).items()
        if file.exists()
    }
    write_whole(path, render_feedback(standing, notebooks).encode("utf-8", "replace") + stamp)
