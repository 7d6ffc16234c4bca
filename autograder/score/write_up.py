"""Writes up a notebook: each question's result, and the notebook as it was run."""

import hashlib
import json
from typing import Any, NamedTuple

from autograder.checks.checker import Failure
from autograder.course.template import Template
from autograder.model.result import Question
from autograder.notebooks import cells
from autograder.notebooks.cells import Notebook
from autograder.repair.draft import Draft, Placed
from autograder.repair.restoring import restore
from autograder.sandbox.reply import ErrorReport
from autograder.sandbox.session import CellRun
from autograder.score.causes import NO_ANSWER
from autograder.score.decide import Decision
from autograder.score.explain import Feedback, outputs_by_cell
from autograder.score.trial import points
from autograder.score.verdict import Verdict


class WriteUp(NamedTuple):
    questions: list[Question]
    notebook: Notebook


def as_json(notebook: Notebook) -> str:
    return json.dumps(notebook, ensure_ascii=False)


def of_decision(draft: Draft, decision: Decision, feedback: Feedback) -> WriteUp:
    verdicts = decision.counted.by_test
    questions = _questions(draft, verdicts, feedback.failures)
    if decision.is_rescued:
        as_written = {t.grade_id: v for t, v in decision.as_written.by_test.items()}
        for question in (q for q in questions if q.id in as_written):
            question.as_written = as_written[question.id].earned(question.points)
    return WriteUp(questions, _notebook(draft, outputs_by_cell(feedback.shown), verdicts))


def of_missing(template: Template) -> WriteUp:
    draft = restore([], template)
    missing = ErrorReport(classes=["Missing"], message="This notebook was not handed in.")
    verdicts = {cell: Verdict(error=missing) for cell in draft.cells if cell.is_test}
    questions = _questions(draft, verdicts, {})
    for question in questions:
        question.score, question.failure = 0.0, NO_ANSWER
    return WriteUp(questions, _notebook(draft, {}, verdicts))


def _questions(
    draft: Draft, verdicts: dict[Placed, Verdict], failures: dict[Placed, Failure]
) -> list[Question]:
    by_id = {placed.grade_id: placed for placed in draft.cells}
    code = "\0".join(cell.source for cell in draft.students_code)
    questions = []
    for asked in draft.template.manifest.questions:
        placed = by_id[asked.id]
        work = placed.source if placed.is_answer else code
        question = Question(
            notebook=draft.template.name,
            id=asked.id,
            title=asked.title,
            points=asked.points,
            score=verdicts[placed].earned(asked.points) if asked.test else None,
            by_hand=not asked.test,
            hidden=bool(asked.test and asked.test.hidden),
            failure=failures.get(placed),
            answer_digest=hashlib.sha256(work.encode()).hexdigest()[:16],
        )
        is_empty = placed.source == placed.released and not placed.attachments
        if placed.is_answer and is_empty and not placed.look_elsewhere:
            question.score, question.failure = 0.0, NO_ANSWER
        questions.append(question)
    return questions


def _output(kind: str, **fields: Any) -> Any:
    return cells.as_node({"output_type": kind, **fields})


def _error(error: ErrorReport) -> Any:
    text = f"{error}\n{error.where}".strip()
    return _output("error", ename=error.name, evalue=text, traceback=[text])


def _cell_outputs(run: CellRun) -> list[Any]:
    """Text and pictures only, so that nothing of the student's runs in a marker's browser."""
    outputs = [
        _output("stream", name="stdout", text=data)
        if kind == "text"
        else _output("display_data", data={"image/png": data}, metadata={})
        for kind, data in run.outputs
    ]
    return outputs + ([_error(run.error)] if run.error else [])


def _test_outputs(verdict: Verdict, worth: float) -> list[Any]:
    """Such that nbgrader reads the same score from them. It gives none after text on stderr."""
    outputs = [_output("stream", name="stdout", text=verdict.printed)] if verdict.printed else []
    if verdict.error:
        outputs.append(_error(verdict.error))
    elif not verdict.passes(worth):
        data = {"text/plain": repr(verdict.earned(worth))}
        outputs.append(_output("execute_result", data=data, metadata={}, execution_count=None))
    return outputs


def _notebook(
    draft: Draft, runs: dict[Placed, CellRun], verdicts: dict[Placed, Verdict]
) -> Notebook:
    notebook = cells.as_node({"nbformat": 4, "nbformat_minor": 5, "cells": []})
    notebook.metadata = draft.template.master.metadata
    for number, placed in enumerate(draft.cells):
        cell = placed.as_cell()
        cell.id = f"cell-{number}"
        if placed in runs:
            cell.outputs = _cell_outputs(runs[placed])
        elif placed in verdicts:
            cell.outputs = _test_outputs(verdicts[placed], points(placed))
        if not placed.master or placed.is_answer or (placed.is_code and not placed.is_instructors):
            cell.metadata["students"] = True
        notebook.cells.append(cell)
    return notebook
