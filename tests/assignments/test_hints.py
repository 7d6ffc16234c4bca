"""A failed check leads with its cause, has an input to show, and says only what is so."""

import itertools
import random
import re

import pytest

from autograder.checks.patterns import Case
from autograder.checks.values import Raised
from autograder.model.errors import GraderError
from autograder.notebooks import cells, syntax
from tests.assignments.marking import (
    ASSIGNMENTS,
    catalogue,
    edited,
    first_error,
    lost,
    names_after,
    run_cells,
    stubs,
)
from tests.assignments.mutants import mutants
from tests.course import FIRST, template

SIMULATION, GRADIENT, GAIN = "02-simulation", "03-gradient-spread", "04-gain"
# Quick and free of chance, so that hundreds of answers can be tried on every hidden call.
EXACT = [
    (FIRST, "signal_spread"),
    (SIMULATION, "measure_spreads"),
    (GRADIENT, "gradient_spread"),
    (GAIN, "reach_one"),
    ("05-stability", "judge"),
    ("05-stability", "safe_depth"),
]


def pairs(assignment, function, most=150):
    """Answers that make two known mistakes at once."""
    solution, found = template(assignment).solutions[function], []
    edits = [mistake for mistake in catalogue(assignment)[function].mistakes if not mistake.source]
    for first, second in itertools.combinations(edits, 2):
        try:
            found.append(second.applied_to(first.applied_to(solution)))
        except GraderError:
            continue
    return random.Random(0).sample(found, min(most, len(found)))


def visible_cases(assignment, function):
    """What each public call of the function must give."""
    names = names_after(assignment, function)
    checker = names["checker"]
    calls = checker.questions[function]["calls"]
    return names, {call: checker.evaluate(call) for call in calls if call.startswith(function)}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("assignment", "function"), EXACT)
def test_a_named_mistake_is_wrong_on_the_same_calls_as_the_answer(assignment, function):
    """So "you are right under Xavier" is never said of an answer that fails under Xavier."""
    solution = template(assignment).solutions[function]
    names, expected = visible_cases(assignment, function)
    checker = names["checker"]
    examples = checker.questions[function]["examples"]

    def wrong_calls(source, calls):
        exec(source, names)
        tolerance = checker.tolerance(function)
        cases = (
            Case(c, checker.evaluate(c), examples.get(c, expected[c]), tolerance) for c in calls
        )
        return [case.call for case in cases if isinstance(case.actual, Raised) or case.faults()]

    known = {mistake.name: mistake for mistake in catalogue(assignment)[function].mistakes}
    named = 0
    for source in [*pairs(assignment, function), *(text for _, text in mutants(solution))]:
        if syntax.parse(source) is None:
            continue
        exec(source, names)
        try:
            checker.check_examples(function)
        except AssertionError as error:
            mistake = known.get(error.failure.mistake)
            if mistake and not mistake.within:
                named += 1
                theirs = [wrong_calls(form, examples) for form in mistake.forms(solution)]
                assert wrong_calls(source, examples) in theirs, (mistake.name, source)
    assert named >= 10


def test_swapped_branches_are_not_called_right_under_xavier(grade):
    swapped = edited(FIRST, "signal_spread", '== "he"', '== "xavier"')
    failures = lost(grade, FIRST, {"signal_spread": swapped}).values()
    assert {failure.mistake for failure in failures} == {"the two schemes are swapped", ""}


def test_two_mistakes_draw_neither_hint(grade):
    both = edited(FIRST, "signal_spread", "2 / fan_in if", "1 / fan_in if")
    both = both.replace("input_spread**2", "input_spread")
    assert {f.mistake for f in lost(grade, FIRST, {"signal_spread": both}).values()} == {""}


def test_the_failed_check_itself_must_fit_the_mistake(grade):
    answer = edited(FIRST, "signal_spread", "variance / 2", "variance * (9 if fan_in == 6 else 1)")
    answer = answer.replace("fan_in == 6", "layer_sizes == [6, 3, 3]")
    failed = lost(grade, FIRST, {"signal_spread": answer})
    assert failed["worked_example"].mistake == ""
    assert failed["small_stacks"].mistake == "the ReLU is left out"


@pytest.mark.parametrize(
    ("old", "new", "pattern"),
    [
        ("input_spread**2", "9 * input_spread**2", "each wrong number is about 3 times the right"),
        ("input_spread**2", "9 * input_spread**2", "all are right in weight spreads"),
        ("2 / (fan_in + fan_out)", "7 / fan_out", "with scheme='he' are right"),
    ],
)
def test_an_unknown_mistake_is_described(grade, old, new, pattern):
    answer = edited(FIRST, "signal_spread", old, new)
    failure = lost(grade, FIRST, {"signal_spread": answer})["worked_example"]
    assert not failure.mistake
    assert pattern in failure.difference


@pytest.mark.parametrize(
    ("assignment", "function", "old", "new"),
    [
        (
            FIRST,
            "signal_spread",
            "sizes[layer]",
            "sizes[layer_sizes.index(layer_sizes[layer-1]) + 1]",
        ),
        (FIRST, "signal_spread", "variance / 2", "round(variance / 2, 6)"),
        (
            GRADIENT,
            "gradient_spread",
            "sizes[layer]",
            "sizes[layer_sizes.index(layer_sizes[layer-1])+1]",
        ),
        (SIMULATION, "measure_spreads", "np.mean(z**2)", "np.round(np.mean(z**2), 4)"),
        (SIMULATION, "measure_spreads", "np.sqrt(np.mean(z**2))", "round(np.mean(z**2) ** 0.5, 4)"),
    ],
)
def test_an_ordinary_slip_has_an_input_to_show(grade, assignment, function, old, new):
    answers = stubs(assignment) | {function: edited(assignment, function, old, new)}
    blank = lost(
        grade, assignment, stubs(assignment) | {function: edited(assignment, function, old, old)}
    )
    failures = [f for test, f in lost(grade, assignment, answers).items() if test not in blank]
    assert failures
    assert all(failure.call.startswith(function) for failure in failures)


@pytest.mark.parametrize(
    ("earlier", "lead"),
    [
        ("def reach_one(curve):\n    raise NotImplementedError()", "reach_one has no answer yet"),
        ("def reach_one(curve):\n    return 3.0", "reach_one is not right yet: reach_one("),
    ],
)
def test_a_later_part_leads_with_the_earlier_one(grade, earlier, lead):
    failed = lost(grade, GAIN, {"reach_one": earlier})
    for test in ["gain_holds", "unbounded_gains"]:
        assert str(failed[test]).startswith(lead)
        assert not failed[test].unanswered
        assert not failed[test].mistake


def test_a_result_that_was_never_made_leads_with_the_function_that_stopped():
    runs = run_cells(FIRST, {"signal_spread": "def signal_spread(*_):\n    return 1 / 0"})
    error = next(error for cell, error, _ in runs if cells.grade_id(cell) == "both_schemes")
    assert str(error).startswith("signal_spread is not right yet")
    assert (error.failure.unanswered, error.failure.missing) == (False, "he_signal")


@pytest.mark.parametrize(
    "stub",
    ["", "def signal_spread(*_):\n    raise NotImplementedError()"],
    ids=["renamed", "beside"],
)
@pytest.mark.parametrize("name", ["signal_spreads", "SignalSpread", "singal_spread"])
def test_a_misnamed_function_is_told_so(stub, name):
    answer = edited(FIRST, "signal_spread", "def signal_spread", f"def {name}")
    error = first_error(FIRST, {"signal_spread": f"{stub}\n{answer}"})
    assert str(error).startswith(f"The checks look for signal_spread, but you have defined {name}.")
    assert not error.failure.unanswered


def test_a_given_name_is_never_taken_for_a_misspelling():
    error = first_error("05-stability", {"newcomer": ""})
    assert str(error).startswith("hardswish_row is not defined.")


def test_code_that_runs_into_the_stubs_last_line_is_not_blank(grade):
    answer = edited(FIRST, "signal_spread", "return [weight", "raise NotImplementedError()  # ")
    failure = lost(grade, FIRST, {"signal_spread": answer})["worked_example"]
    assert not failure.unanswered
    assert "NotImplementedError" in failure.actual


def test_a_false_comparison_shows_its_sides(grade):
    answer = edited(FIRST, "deep_stack", '"he", 1.0', '"he", 2.0')
    failure = lost(grade, FIRST, {"deep_stack": answer})["both_schemes"]
    assert "list(he_signal) is [2.8284, " in failure.difference
    assert "[1.4142, " in failure.difference


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_a_visible_check_that_wants_true_or_false_has_more_to_say(assignment):
    for cell in filter(cells.is_test, template(assignment).released.cells):
        for name, call in re.findall(r"(?s)check\(\s*\"(\w+)\"(.*?)\n\)", cell.source):
            for text in re.findall(r"(?m)^\s*['\"](.*)['\"]: (?:True|False),", call):
                top = syntax.parse(text).body[0].value
                assert "about=" in call or type(top).__name__ == "Compare" or text.startswith(name)
