"""Writes the solution's and the known mistakes' values into a notebook, in place of their code.

A released notebook can then give a hint with no implementation in it, and a hidden test can
compare with the solution wherever it runs, stock `nbgrader autograde` included.
"""

import contextlib
import io
import json
from importlib.resources import files
from pathlib import Path
from typing import Any

from nbgrader.preprocessors import ClearHiddenTests, NbGraderPreprocessor

from autograder.checks.catalogue import Question, read_catalogue
from autograder.checks.checker import Checker, Raised, Unexpected, differ
from autograder.checks.recording import RecordingChecker, load_checker
from autograder.notebooks import cells, syntax
from autograder.notebooks.cells import Cell, Notebook
from autograder.vocabulary.errors import GraderError

_CHECKER_CELL = """\
# @title The checker. Run this cell; you need not read it.
checker = {{"__name__": "checker"}}
exec(r'''{source}
import json
QUESTIONS = json.loads(r\"\"\"{questions} \"\"\")
''', checker)
{ending}"""


class FreezeChecks(NbGraderPreprocessor):  # type: ignore[misc]
    """The first step of `nbgrader generate_assignment` for notebooks that use the checker."""

    def preprocess(self, nb: Notebook, resources: Any) -> tuple[Notebook, Any]:
        opening = ClearHiddenTests(config=self.config).begin_test_delimeter
        freeze(nb, Path(resources["metadata"]["path"]).resolve(), opening)
        return nb, resources


def freeze(notebook: Notebook, folder: Path, hidden_opening: str) -> None:
    by_id = {cells.grade_id(cell): cell for cell in notebook.cells}
    checker_cell = by_id.get(cells.CHECKER_ID)
    if checker_cell is None or "load_checker" not in checker_cell.source:
        return
    with cells.working_in(folder), contextlib.redirect_stdout(io.StringIO()):
        checker = load_checker(cells.bare_namespace(), folder)
        checker.namespace["checker"] = checker
        for cell, support in cells.with_support(notebook.cells):
            if cell is not checker_cell:
                _run_source_cell(cell, support, checker, hidden_opening)
        questions = {
            name: _freeze_question(name, question, by_id[name].source, checker)
            for name, question in read_catalogue(folder).items()
            if name in by_id
        }
    source = files(__package__).joinpath("checker.py").read_text("utf-8")
    checker_cell.source = _CHECKER_CELL.format(
        source=source, questions=_as_json(questions), ending=cells.CHECKER_ENDING
    )
    checker_cell.metadata.update(
        jupyter={"source_hidden": True}, cellView="form", tags=["hide-input"]
    )


def _run_source_cell(
    cell: Cell, support: list[Any], checker: RecordingChecker, hidden_opening: str
) -> None:
    name = cells.grade_id(cell)
    whole = cells.is_answer(cell) or cells.is_test(cell)
    checker.solution_values = {}
    try:
        body = syntax.statements(cell.source) if whole else support
        exec(cells.compile_statements(body, name), checker.namespace)
    except Exception as error:
        raise GraderError(
            f"The solution fails in cell {name!r}: {type(error).__name__}: {error}"
        ) from None
    if not checker.solution_values:
        return
    lines = cell.source.split("\n")
    start = next((i for i, line in enumerate(lines) if hidden_opening in line), len(lines))
    if "check_against_solution" in "\n".join(lines[:start]):
        raise GraderError(f"In cell {name!r}, check_against_solution must be in a hidden test.")
    values = _as_json(_tidy(checker.solution_values, places=300, digits=13))
    lines.insert(start + 1, f'checker.solution_values = __import__("json").loads({values!r})')
    cell.source = "\n".join(lines)


def _freeze_question(
    name: str, question: Question, solution: str, checker: RecordingChecker
) -> dict[str, Any]:
    exact = [checker.exact_value(name, call) for call in question.examples]
    frozen: dict[str, Any] = checker.questions[name] | {
        "examples": dict(zip(question.examples, _tidy(exact), strict=True)),
        "mistakes": [],
    }
    trials = []
    for mistake in question.mistakes:
        trial = Checker(dict(checker.namespace), {name: frozen})
        wrong = mistake.applied_to(solution)
        if syntax.parse(wrong) is None:
            raise GraderError(f"The mistake {mistake.name!r} is not valid Python.")
        exec(cells.compile_statements(syntax.statements(wrong), name), trial.namespace)
        outcomes = {call: trial.evaluate(call) for call in question.examples}
        gives = [
            [index, _tidy(outcome)]
            for index, outcome in enumerate(outcomes.values())
            if differ(outcome, exact[index], checker.tolerance(name))
        ]
        if not gives or all(isinstance(outcome, Raised) for outcome in outcomes.values()):
            raise GraderError(
                f"No example of {name} shows the mistake {mistake.name!r}: "
                + ("it raises an error on each." if gives else "it is right on each.")
            )
        told = mistake.model_dump(include={"name", "hint", "section"})
        frozen["mistakes"].append(told | {"gives": gives})
        trial.evaluate = outcomes.__getitem__  # type: ignore[method-assign,assignment]
        trials.append((mistake.name, trial))
    for own, trial in trials:
        if (drawn := trial.diagnose(name).get("name")) != own:
            raise GraderError(
                f"The mistake {own!r} draws the hint of {drawn!r}. "
                f"Give {name} an example that tells them apart."
            )
    return frozen


def _tidy(value: Any, places: int = 9, digits: int = 10) -> Any:
    """As JSON data, without the last digits, which differ from one processor to the next."""
    if isinstance(value, Raised):
        return {"raises": type(value.error).__name__}
    if isinstance(value, Unexpected):
        raise GraderError(f"A check must give numbers, text, lists or dicts, not {value.text}.")
    if isinstance(value, list):
        return [_tidy(item, places, digits) for item in value]
    if isinstance(value, dict):
        return {key: _tidy(item, places, digits) for key, item in value.items()}
    if isinstance(value, float):
        return float(f"{round(value, places):.{digits}g}") + 0.0
    return value


def _as_json(value: Any) -> str:
    """JSON with no apostrophe, so that it can sit inside the cell's quoted text."""
    return json.dumps(value, separators=(",", ":")).replace("'", "\\u0027")
