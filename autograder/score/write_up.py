"""Writes up a trial: each question's result, the notes, and the notebook for the formgrader."""

import hashlib
import json
import re
from typing import Any, NamedTuple

import nbformat
from nbgrader.utils import determine_grade

from autograder.checks.checker import Failure
from autograder.course.assignment import Template
from autograder.notebooks import cells
from autograder.notebooks.cells import Cell, Notebook
from autograder.repair.draft import Draft, Placed
from autograder.repair.restoring import restore
from autograder.run.session import CellRun
from autograder.score import rules
from autograder.score.trial import Trial
from autograder.vocabulary.note import Kind, Note
from autograder.vocabulary.result import Question

_NO_ANSWER = Failure(difference="No answer was written here.", unanswered=True)
_MOST_CELL_NOTES = 3


class WriteUp(NamedTuple):
    questions: list[Question]
    notes: list[Note]
    notebook: Notebook


def as_json(notebook: Notebook) -> str:
    return json.dumps(notebook, ensure_ascii=False)


def of_trial(trial: Trial) -> WriteUp:
    draft = trial.draft
    written = {placed: placed.as_cell() for placed in draft.cells}
    for placed, run in trial.shown.items():
        written[placed].outputs = _outputs(run)
    for test, verdict in trial.verdicts.items():
        written[test].outputs = rules.test_outputs(verdict, cells.points(test.master) or 0)

    questions = _questions(draft, written)
    tests = {test.grade_id: test for test in trial.lost}
    for question in questions:
        if question.id in tests:
            question.failure = trial.failures.get(tests[question.id]) or _unexplained(
                trial, tests[question.id]
            )

    notes = draft.notes + _cell_notes(trial)
    if trial.lost:
        errors = [trial.verdicts[test].error for test in trial.lost]
        errors += [run.error for run in trial.shown.values()]
        if any(error and error.name == "Out of time" for error in errors):
            limit = trial.sandbox.limits.timeout
            notes.append(Kind.OUT_OF_TIME.note(flag=True, limit=limit))
        if any(error and error.name == "ModuleNotFoundError" for error in errors):
            notes.append(Kind.PACKAGE_MISSING.note(flag=True))
        if any(error and error.name == "PermissionError" for error in errors):
            notes.append(Kind.NOT_ALLOWED.note(flag=True))
    return WriteUp(questions, notes, _notebook(draft, written))


def of_missing(template: Template) -> WriteUp:
    draft = restore([], template)
    written = {placed: placed.as_cell() for placed in draft.cells}
    for placed, cell in written.items():
        if placed.is_test:
            cell.outputs = [rules.error_output("Missing", "This notebook was not handed in.")]
    questions = _questions(draft, written)
    for question in questions:
        question.score, question.failure = 0.0, _NO_ANSWER
    note = Kind.NOTEBOOK_MISSING.note(flag=True)
    return WriteUp(questions, [note], _notebook(draft, written))


def _unexplained(trial: Trial, test: Placed) -> Failure:
    error = trial.verdicts[test].error
    if error and error.halted:
        return Failure(difference="On one of this test's inputs your code hung or crashed.")
    return Failure(
        difference="Your answer passes the checks that can be shown, and fails a hidden one. "
        "Read the question again with this test's title in mind, and try larger and unusual inputs."
    )


def _questions(draft: Draft, written: dict[Placed, Cell]) -> list[Question]:
    by_id = {placed.grade_id: placed for placed in draft.cells}
    code = "\0".join(cell.source for cell in draft.students_code)
    questions, heading = [], ""
    for released in draft.template.released.cells:
        if not cells.is_code(released) and not cells.is_answer(released):
            heading = next(iter(re.findall(r"^#+ +(.+)", released.source, re.M)[::-1]), heading)
        if (points := cells.points(released)) is None:
            continue
        placed = by_id[cells.grade_id(released)]
        is_task = not placed.is_test and not placed.is_answer
        waits = is_task or placed.look_elsewhere
        score = None if waits else determine_grade(written[placed])[0]
        work = placed.source if placed.is_answer else code
        questions.append(
            Question(
                notebook=draft.template.name,
                id=placed.grade_id,
                title=(_title(released.source) if placed.is_test else heading) or placed.grade_id,
                points=points,
                score=score,
                by_hand=not placed.is_test,
                hidden=placed.is_test and placed.source != placed.released,
                failure=_NO_ANSWER if placed.is_answer and score == 0 else None,
                answer_digest=hashlib.sha256(work.encode()).hexdigest()[:16],
            )
        )
    return questions


def _title(source: str) -> str:
    """A test's opening comment or docstring, less any "(2 marks)"."""
    opening = re.match(r'\s*(?:#+|""")(.*)', source)
    return re.sub(r"\(\d+ marks?\)", "", opening[1]).strip('" ') if opening else ""


def _cell_notes(trial: Trial) -> list[Note]:
    notes = []
    for cell, run in trial.shown.items():
        if cell.is_instructors or not run.error:
            continue
        if cell.is_answer and not run.salvaged and run.error.name == "NotImplementedError":
            continue
        opening = cell.source.strip().partition("\n")[0][:40]
        outcome = "its definitions were still used" if run.salvaged else "grading went on"
        notes.append(
            Kind.WORDED.note(
                text=f"The cell “{opening}” failed ({run.error.name[:40]}); {outcome}."
            )
        )
    if (more := len(notes) - _MOST_CELL_NOTES) > 0:
        notes[_MOST_CELL_NOTES:] = [Kind.MORE_FAILED.note(count=more)]
    return notes


def _outputs(run: CellRun) -> list[Any]:
    """Text and pictures only, so that nothing of the student's runs in a marker's browser."""
    outputs = [
        rules.output("stream", name="stdout", text=data)
        if kind == "text"
        else rules.output("display_data", data={"image/png": data}, metadata={})
        for kind, data in run.outputs
    ]
    if run.error:
        outputs.append(
            rules.error_output(run.error.name, f"{run.error}\n{run.error.where}".strip())
        )
    return outputs


def _notebook(draft: Draft, written: dict[Placed, Cell]) -> Notebook:
    for number, (placed, cell) in enumerate(written.items()):
        cell.id = f"cell-{number}"
        if (
            placed.master is None
            or placed.is_answer
            or (placed.is_code and not placed.is_instructors)
        ):
            cell.metadata["students"] = True
    notebook = nbformat.NotebookNode(nbformat=4, nbformat_minor=5)
    notebook.metadata, notebook.cells = draft.template.master.metadata, list(written.values())
    return notebook
