"""What a marker reads, as HTML: the question with its scheme, and a student's work."""

import base64
import mimetypes
import re
from collections.abc import Iterator
from typing import Any

from autograder.course.folder import Course
from autograder.course.source import read_source
from autograder.grades.answers import Answer, Place
from autograder.grades.ledger import Ledger, Standing
from autograder.marking.anonymous import Disguise
from autograder.model.note import Kind
from autograder.model.result import Question
from autograder.notebooks import cells
from autograder.notebooks.cells import Cell, Notebook
from autograder.report.changes import answer_text, compared
from autograder.report.pages import template
from autograder.report.prose import prose
from autograder.report.work import notebooks_as_run, parts_of
from autograder.store.facts import Attempt
from autograder.store.folder import GradingFolder

_SCHEME = re.compile(r"^.*BEGIN MARK SCHEME.*\n((?s:.*?))^.*END MARK SCHEME.*$", re.MULTILINE)
_SOLUTION_MARKER = re.compile(r"^.*(BEGIN|END) SOLUTION.*\n?", re.MULTILINE)
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_TEXTS = (".txt", ".md", ".py", ".tex")
_LONGEST_TEXT = 100_000
# The page says these itself, for as long as they hold.
_ON_THE_MARK = (Kind.MARK_OUTDATED.name, Kind.MARK_TOO_HIGH.name)


def brief(
    folder: GradingFolder, course: Course, place: Place, any_paper: Standing
) -> dict[str, str]:
    """The question as it was asked, its mark scheme, and the model answer."""
    notebooks = notebooks_as_run(folder, any_paper.case.attempt, any_paper.result)
    notebook = notebooks.get(place.notebook, {"cells": []})
    asking = list(_asking(notebook, place.cell))[::-1]
    text = "\n\n".join(cell["source"] for cell in asking)
    pictures = {name: data for cell in asking for name, data in cell.get("attachments", {}).items()}
    asked = _SCHEME.sub("", text).strip()
    path = course.source_folder / place.assignment / f"{place.notebook}.ipynb"
    solved = filter(cells.is_answer, read_source(path).cells if path.exists() else [])
    model = next((cell for cell in solved if cells.grade_id(cell) == place.cell), None)
    return {
        # The page has its heading already.
        "asked": prose(re.sub(r"\A#+ .*", "", asked), pictures).strip(),
        "scheme": "".join(prose(scheme) for scheme in _SCHEME.findall(text)),
        "model": _model_answer(model) if model else "",
    }


def _asking(notebook: Notebook, cell_id: str) -> Iterator[Cell]:
    """The instructor's text, from the cell up to a heading or to the question before."""
    ids = [cells.grade_id(cell) for cell in notebook["cells"]]
    for cell in reversed(notebook["cells"][: ids.index(cell_id) + 1] if cell_id in ids else []):
        if cells.grade_id(cell) != cell_id and cells.points(cell) is not None:
            return
        if not cells.is_code(cell) and not cell["metadata"].get("students"):
            yield cell
            if re.search(r"^#+ ", cell["source"], re.MULTILINE):
                return


def _model_answer(cell: Cell) -> str:
    source = _SOLUTION_MARKER.sub("", cell.source)
    return prose(
        f"````\n{source}\n````" if cells.is_code(cell) else source, cell.get("attachments")
    )


def work(
    folder: GradingFolder, paper: Standing, hide: Disguise, question: Question | None
) -> dict[str, Any]:
    """With a question, its answer comes apart from the rest."""
    attempt, result, macros = paper.answers[0].attempt, paper.result, _macros()
    parts = [
        (name, part)
        for name, notebook in notebooks_as_run(folder, attempt, result).items()
        if not question or name == question.notebook
        for part in parts_of(notebook, hide)
    ]
    answer = [part for _, part in parts if question and part.id == question.id]
    failed = [(q.title, q.failure.mistake) for q in result.questions if q.failure and not q.by_hand]
    notes = [note for note in paper.notes if note.kind not in _ON_THE_MARK]
    pointers = [
        note
        for note in notes
        if question and note.is_a(Kind.MAYBE_ELSEWHERE) and note.data["cell"] == question.id
    ]
    return {
        "pointers": [hide.note(note) for note in pointers],
        "answer": macros.cells(answer).strip(),
        "work": macros.cells([part for _, part in parts if part not in answer]).strip(),
        "reasons": [hide.note(note) for note in notes if note.flag],
        "notes": [hide.note(note) for note in notes if not note.flag and note not in pointers],
        "tests": {
            "score": sum(q.score or 0 for q in result.questions if not q.by_hand),
            "points": result.automatic_points,
            "failed": [title for title, _ in failed],
            "mistakes": list(dict.fromkeys(mistake for _, mistake in failed if mistake)),
        },
        "files": list(files(folder, attempt, hide)),
    }


def difference(
    folder: GradingFolder, ledger: Ledger, old: Attempt, answer: Answer, hide: Disguise
) -> str:
    """Empty if the words are the same."""
    texts = (answer_text(each, answer.question, ledger, folder) for each in (old, answer.attempt))
    pieces = list(compared(*map(hide, texts)))
    return str(_macros().changes(pieces)) if any(kind != "same" for kind, _ in pieces) else ""


def _macros() -> Any:
    return template("parts.html", __package__).module


def files(folder: GradingFolder, attempt: Attempt, hide: Disguise) -> Iterator[dict[str, str]]:
    """Pictures and plain text are shown. Anything else can only be saved, so it cannot run."""
    sent = folder.submission(attempt)
    kept = {name: path for name, path in sent.extras.items() if path.is_file()}
    for name, path in kept.items():
        data, kind = path.read_bytes(), mimetypes.guess_type(name)[0] or ""
        if name.lower().endswith(_TEXTS) and len(data) <= _LONGEST_TEXT:
            yield {"name": hide.file_name(name), "text": hide(data.decode("utf-8-sig", "replace"))}
        else:
            picture = {"picture": kind} if kind in _PICTURES else {}
            yield {"name": hide.file_name(name), "data": base64.b64encode(data).decode()} | picture
    for name in sent.other_files:
        if not name.endswith(tuple(kept)):
            yield {"name": hide.file_name(name)}
