"""The tests of every assignment in solutions/ are themselves tested.

A mutant that rightly keeps its marks is listed in equivalent/<assignment>.toml, as
`"its changed line" = "why it is as good as the solution"` in a table named for the function.
"""

import ast
import itertools
import json
import re
import tomllib
from pathlib import Path

import pytest

from autograder.course.source import read_source
from autograder.notebooks import cells, syntax
from tests.assignments.marking import (
    ASSIGNMENTS,
    SOLUTIONS,
    catalogue,
    first_error,
    lost,
    names_after,
    stubs,
)
from tests.assignments.mutants import mutants
from tests.course import ROOT, template
from tests.course import assignment as loaded

QUESTIONS = [(name, question) for name in ASSIGNMENTS for question in catalogue(name)]


def functions(assignment):
    """From the released file, so that collecting the tests prepares no assignment."""
    path = ROOT / "exercises" / assignment / next((SOLUTIONS / assignment).glob("*.ipynb")).name
    answers = filter(cells.is_answer, read_source(path).cells)
    return [
        cells.grade_id(cell)
        for cell in filter(cells.is_code, answers)
        if any(isinstance(node, ast.FunctionDef) for node in syntax.statements(cell.source))
    ]


FUNCTIONS = [(name, function) for name in ASSIGNMENTS for function in functions(name)]


def in_turns(choices):
    """The fewest sets of answers that use each question's every choice."""
    for turn in itertools.zip_longest(*choices.values()):
        yield {question: one for question, one in zip(choices, turn, strict=True) if one}


def equivalent_mutants(assignment):
    path = Path(__file__).parent / "equivalent" / f"{assignment}.toml"
    return tomllib.loads(path.read_text("utf-8")) if path.exists() else {}


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_every_graded_function_has_mistakes_and_other_right_answers(assignment):
    assert set(catalogue(assignment)) >= set(functions(assignment))
    assert set(functions(assignment)) >= set(equivalent_mutants(assignment))
    for function in functions(assignment):
        assert catalogue(assignment)[function].mistakes
        assert len(list((SOLUTIONS / assignment / "answers" / function).glob("*.py"))) >= 4


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_each_right_answer_gets_full_marks(grade, assignment):
    folders = sorted((SOLUTIONS / assignment).glob("answers/*"))
    assert {folder.name for folder in folders} <= set(stubs(assignment))
    for paths in [{}, *in_turns({f.name: sorted(f.glob("*.py")) for f in folders})]:
        answers = {question: path.read_text("utf-8") for question, path in paths.items()}
        assert lost(grade, assignment, answers) == {}, paths


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_each_known_mistake_loses_marks_and_draws_its_hint(grade, assignment):
    """For speed, parts that build on the same ones share a notebook, and the rest are blank."""
    solutions, groups = template(assignment).solutions, {}
    outline = names_after(assignment, next(iter(stubs(assignment))))["checker"].questions
    for name, question in catalogue(assignment).items():
        groups.setdefault(tuple(outline[name]["needs"]), {})[name] = question.mistakes
    for needs, choices in groups.items():
        others = stubs(assignment) | {name: solutions[name] for name in needs}
        for made in in_turns(choices):
            answers = {name: mistake.applied_to(solutions[name]) for name, mistake in made.items()}
            told = {(f.mistake, f.hint) for f in lost(grade, assignment, others | answers).values()}
            assert told - {("", "")} == {(mistake.name, mistake.hint) for mistake in made.values()}


@pytest.mark.parametrize(("assignment", "question"), QUESTIONS)
def test_each_known_mistake_is_named_before_the_notebook_is_handed_in(assignment, question):
    for mistake in catalogue(assignment)[question].mistakes:
        answer = mistake.applied_to(template(assignment).solutions[question])
        assert f"Likely mistake: {mistake.name}" in str(first_error(assignment, {question: answer}))


@pytest.mark.parametrize(("assignment", "function"), FUNCTIONS)
def test_only_equivalent_mutants_keep_their_marks(grade, assignment, function):
    """One that passes every visible check goes to the grader, which must have an input to show."""
    tried, survivors = list(mutants(template(assignment).solutions[function])), set()
    for line, text in tried:
        if not first_error(assignment, {function: text}):
            failures = lost(grade, assignment, {function: text}).values()
            assert not failures or any(failure.call for failure in failures), line
            survivors |= set() if failures else {line}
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


@pytest.mark.parametrize(("assignment", "function"), QUESTIONS)
def test_no_example_in_feedback_is_a_hidden_call(assignment, function):
    source = template(assignment)
    for whole, shown in zip(source.master.cells, source.released.cells, strict=True):
        # The frozen calls are quoted inside quotes.
        hidden = whole.source.replace("\\", "") if cells.is_test(whole) else ""
        for call in catalogue(assignment)[function].examples:
            assert call not in hidden or call in shown.source


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_a_blank_notebook_earns_nothing_and_is_told_why(grade, assignment):
    failed = lost(grade, assignment, stubs(assignment))
    tests = filter(cells.is_test, template(assignment).master.cells)
    assert list(failed) == [cells.grade_id(cell) for cell in tests if cells.points(cell)]
    assert [f for f in failed.values() if not (f.unanswered or f.missing)] == []


@pytest.mark.parametrize(("assignment", "function"), FUNCTIONS)
def test_an_unanswered_question_says_so(assignment, function):
    error = first_error(assignment, {function: stubs(assignment)[function]})
    assert str(error).startswith(f"{function} has no answer yet")
    assert error.failure.unanswered


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_each_written_question_has_a_rubric(name):
    written = [asked.id for asked in template(name).manifest.questions if not asked.test]
    assert list(loaded(name).rubrics) == written != []


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_the_manifest_knows_which_question_each_test_checks(name):
    tests = template(name).manifest.tests.values()
    assert {function for test in tests for function in test.functions} <= set(catalogue(name))
    assert all(test.functions for test in tests)


def test_notebooks_already_handed_out_have_the_same_cell_ids_and_marks():
    for name, then in json.loads(Path(__file__).with_name("handed-out.json").read_bytes()).items():
        now = {
            cells.grade_id(cell): cells.points(cell) or 0 for cell in template(name).master.cells
        }
        assert {id_: now.get(id_) for id_ in then} == then
        assert sum(now.values()) == sum(then.values())
