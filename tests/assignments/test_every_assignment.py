"""The tests of every assignment in solutions/ are themselves tested.

A mutant that rightly keeps its marks is listed in equivalent/<assignment>.toml, as
`"its changed line" = "why it is as good as the solution"` in a table named for the function.
"""

import ast
import re
import tomllib
from pathlib import Path

import pytest

from autograder.notebooks import cells, syntax
from tests.assignments import marking
from tests.assignments.marking import (
    ASSIGNMENTS,
    ROOT,
    SOLUTIONS,
    catalogue,
    failed_tests,
    failures,
    loses_marks,
    template,
)
from tests.assignments.mutants import mutants

FUNCTIONS = [(name, function) for name in ASSIGNMENTS for function in catalogue(name)]
MISTAKES = [
    pytest.param(name, function, mistake, id=f"{name}-{function}-{mistake.name}")
    for name, function in FUNCTIONS
    for mistake in catalogue(name)[function].mistakes
]
RIGHT_ANSWERS = [
    pytest.param(name, path, id=f"{name}-{path.parent.name}-{path.stem}")
    for name in ASSIGNMENTS
    for path in sorted((SOLUTIONS / name).glob("answers/*/*.py"))
]


def equivalent_mutants(assignment):
    path = Path(__file__).parent / "equivalent" / f"{assignment}.toml"
    return tomllib.loads(path.read_text("utf-8")) if path.exists() else {}


def stubs(assignment):
    answers = filter(cells.is_answer, template(assignment).released.cells)
    return {cells.grade_id(cell): cell.source for cell in answers if cells.is_code(cell)}


def test_the_catalogues_are_large_enough():
    assert len(catalogue("01-signal-spread")["signal_spread"].mistakes) >= 12
    assert len(MISTAKES) >= 40


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_solution_gets_full_marks(assignment):
    assert failed_tests(assignment) == {}


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_every_graded_function_has_mistakes_and_other_right_answers(assignment):
    functions = {
        name
        for name, stub in stubs(assignment).items()
        if any(isinstance(node, ast.FunctionDef) for node in syntax.statements(stub))
    }
    assert functions == set(catalogue(assignment)) >= set(equivalent_mutants(assignment))
    for function, question in catalogue(assignment).items():
        assert question.mistakes
        assert len(list((SOLUTIONS / assignment / "answers" / function).glob("*.py"))) >= 4


@pytest.mark.parametrize(("assignment", "function", "mistake"), MISTAKES)
def test_a_known_mistake_loses_marks_and_draws_its_hint(assignment, function, mistake):
    answers = {function: mistake.applied_to(template(assignment).solutions[function])}
    assert loses_marks(assignment, answers)
    _, first = next(failures(assignment, answers, hidden=False), (None, None))
    assert first, "no visible check fails"
    assert first.failure.mistake == mistake.name
    assert " ".join(mistake.hint.split()) in " ".join(str(first).replace("-\n", "-").split())


@pytest.mark.parametrize(("assignment", "path"), RIGHT_ANSWERS)
def test_another_right_answer_gets_full_marks(assignment, path):
    assert path.parent.name in template(assignment).solutions
    assert failed_tests(assignment, {path.parent.name: path.read_text("utf-8")}) == {}


@pytest.mark.parametrize(("assignment", "function"), FUNCTIONS)
def test_only_equivalent_mutants_keep_their_marks(assignment, function):
    tried = list(mutants(template(assignment).solutions[function]))
    survivors = {line for line, text in tried if not loses_marks(assignment, {function: text})}
    listed = equivalent_mutants(assignment).get(function, {})
    assert tried
    assert sorted(survivors) == sorted(listed)
    assert all(reason.strip() for reason in listed.values())


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_every_hint_names_a_section_of_the_book(assignment):
    sections = set()
    for page in (ROOT / "book").glob("*.md"):
        prose = re.sub(r"(?ms)^(`{3,}).*?^\1$", "", page.read_text("utf-8"))
        for title in re.findall(r"(?m)^# (.+)$", prose)[:1]:
            sections |= {f"“{name}” in {title}" for name in re.findall(r"(?m)^## (.+)$", prose)}
    named = {mistake.section for q in catalogue(assignment).values() for mistake in q.mistakes}
    assert named - sections == set()


@pytest.mark.parametrize(("assignment", "function"), FUNCTIONS)
def test_no_example_in_feedback_is_a_hidden_call(assignment, function):
    source = template(assignment)
    for whole, shown in zip(source.master.cells, source.released.cells, strict=True):
        # The frozen calls are quoted inside quotes.
        hidden = whole.source.replace("\\", "") if cells.is_test(whole) else ""
        for call in catalogue(assignment)[function].examples:
            assert call not in hidden or call in shown.source


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_a_blank_notebook_earns_nothing_and_is_told_why(assignment):
    failed = list(failures(assignment, stubs(assignment)))
    tests = list(filter(cells.is_test, template(assignment).master.cells))
    assert [cell for cell, _ in failed] == tests
    assert all(error.failure.unanswered for _, error in failed)


@pytest.mark.parametrize(("assignment", "function"), FUNCTIONS)
def test_an_unanswered_question_says_so(assignment, function):
    _, first = next(failures(assignment, {function: stubs(assignment)[function]}, hidden=False))
    assert str(first).startswith(f"{function} has no answer yet")


def test_an_answer_that_never_ends_is_stopped(monkeypatch):
    monkeypatch.setattr(marking, "CPU_SECONDS_A_CELL", 0.2)
    endless = "def signal_spread(*arguments):\n    while True:\n        pass"
    _, first = next(failures("01-signal-spread", {"signal_spread": endless}))
    assert isinstance(first, marking.Runaway)
