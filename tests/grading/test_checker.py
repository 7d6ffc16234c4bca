"""How the checker compares, and what a failed check says."""

from decimal import Decimal
from fractions import Fraction
from math import factorial, inf, nan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.checks.checker import Checker, CheckFailed
from autograder.checks.literal import literal, rounded
from autograder.checks.values import Tolerance, differ, plain

QUESTION = {
    "tolerance": {"relative": 1e-4},
    "examples": {"half(1)": 0.5, "half(-1)": -0.5, "half(8)": 4.0, "half(3)": 1.5},
    "calls": ["half(1)", "half(-1)", "half(8)", "half(3)", "half(-6)"],
    "mistakes": [
        {"name": "negatives are skipped", "within": 0, "forms": [{1: None, 4: None}]},
        {"name": "it is rough", "within": 0.001, "forms": [{0: 0.5001}]},
    ],
}
HASHABLE = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.fractions()
    | st.complex_numbers(max_magnitude=1e100)
    | st.text()
    | st.binary(),
    lambda inner: st.tuples(inner, inner) | st.frozensets(inner, max_size=3),
    max_leaves=5,
)
VALUES = st.recursive(
    HASHABLE | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(HASHABLE, inner, max_size=3),
    max_leaves=5,
)


class AlwaysEqual:
    def __eq__(self, other):
        return True

    def __hash__(self):
        return 0

    def __repr__(self):
        return "None"


def failure(half, call="half(-6)"):
    with pytest.raises(CheckFailed) as failed:
        Checker({"half": half}, {"half": QUESTION}).check("half", {call: -3.0})
    return failed.value.failure


def agree(actual, expected):
    return not differ(plain(actual), plain(expected), Tolerance())


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        ({8, 0}, {0, 8}),
        (frozenset({(1, 0.1 + 0.2)}), {(1, 0.3)}),
        ({np.int64(1): [2]}, {1: (2,)}),
        (factorial(200), factorial(200)),
        (3.0000000000000004, 3),
        (1 / 3, Fraction(1, 3)),
        (Decimal("0.5"), 0.5),
        (np.complex128(0.1 + 0.2 + 1j), 0.3 + 1j),
        ([nan, -inf], [nan, -inf]),
        (bytearray(b"a"), b"a"),
    ],
    ids=lambda _: "",
)
def test_equal_values_agree(actual, expected):
    assert agree(actual, expected)


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (10**10 + 5, 10**10),
        (1e10 + 5, 10**10),
        (factorial(200) + 1, factorial(200)),
        (1e308, factorial(200)),
        (factorial(200), 1.5),
        (Fraction(10**12 + 1, 3 * 10**12), Fraction(1, 3)),
        ({"1": 2}, {1: 2}),
        ([0, 8], {0, 8}),
        ({0, 8, 9}, {0, 8}),
        (0.0, 1e-30),
        (nan, 1.0),
        (1e308, inf),
        (1, True),
        (True, 1),
        ("a", b"a"),
        (AlwaysEqual(), None),
    ],
    ids=lambda _: "",
)
def test_other_values_differ(actual, expected):
    with pytest.raises(CheckFailed):
        Checker({"x": actual}, {}).check("x", {"x": expected})


@given(VALUES)
def test_a_value_agrees_with_its_frozen_copy(value):
    text = literal(rounded(plain(value), digits=17))
    assert not differ(plain(value), Checker.thaw(text), Tolerance())


def test_it_says_how_near_is_near_enough():
    assert failure(lambda x: x / 2.001).expected == "-3.0, give or take 0.0003"


def test_a_mistake_is_named_only_if_the_rest_is_right():
    assert failure(lambda x: x / 2 if x > 0 else None).mistake == "negatives are skipped"
    assert failure(lambda x: x / 3 if x > 0 else None).mistake == ""
    assert failure(lambda x: None).mistake == ""


def test_a_rough_match_must_be_near_on_every_call():
    assert failure(lambda x: x / 2.001).mistake == "it is rough"
    assert failure(lambda x: x / 2.001 if x > -6 else 0).mistake == ""


@pytest.mark.parametrize(
    ("half", "pattern"),
    [
        (lambda x: x, "each wrong number is about 2 times the right one"),
        (lambda x: x / 2 - 7, "each wrong number is about 7 too low"),
        (lambda x: x * x / 4, "each wrong number is the square of the right one"),
        (lambda x: x / 2.01, "each wrong number is within 1% of the right one"),
        (lambda x: "half", "every one gives 'half'"),
    ],
)
def test_a_pattern_is_described(half, pattern):
    assert failure(half).difference.endswith(f"Of the 5 calls tried, {pattern}.")


def test_a_pattern_that_one_call_breaks_is_not_described():
    assert "calls tried" not in failure(lambda x: x if x < 8 else 5).difference


@pytest.mark.parametrize(
    ("count", "pattern"),
    [(lambda n: list(range(n))[::-1], "in reverse"), (lambda n: [0] * (n + 1), "1 too long")],
)
def test_a_pattern_in_lists_is_described(count, pattern):
    examples = {f"count({n})": list(range(n)) for n in (2, 3, 4)}
    with pytest.raises(CheckFailed, match=pattern.replace(" ", r"\s")):
        Checker({"count": count}, {"count": {"examples": examples}}).check_examples("count")


def test_diagnosis_prints_nothing_of_the_students(capsys):
    failure(print)
    assert capsys.readouterr().out == "-6\n"


@pytest.mark.parametrize(
    ("half", "call", "is_told"),
    [(print, "half(1)", True), (abs, "half(1)", False), (lambda _: [None], "half(1)[0]", False)],
)
def test_a_function_that_gives_none_is_told_about_return(half, call, is_told):
    assert ("reaches no `return`" in failure(half, call).difference) == is_told
