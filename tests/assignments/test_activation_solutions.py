"""The solutions of assignments 4 and 5, against `initlab`, closed forms and rough methods."""

import math
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from initlab import activation_profile
from initlab.numerics import moments
from initlab.numerics.activations import get_activation
from initlab.numerics.published import published_table
from initlab.numerics.stability import ActivationProfile
from initlab.reports import depth_cell
from tests.assignments.marking import first_error, solution

GAIN, STABILITY = "04-gain", "05-stability"
NAMES = [row.activation for row in published_table()]
SIGMAS = [0.1, 0.7, 3.0, 10.0]
NORMAL = NormalDist()


@pytest.fixture(scope="module")
def gains():
    """The names in assignment 4, once its functions are written."""
    return solution(GAIN, "gain").__globals__


@pytest.fixture(scope="module")
def table():
    """The names in assignment 5, once its functions are written."""
    return solution(STABILITY, "table_row").__globals__


def clipped(sigma):
    """The second moment and χ of z clipped to [-1, 1]. Only the unclipped part grows with q."""
    edge = 1 / sigma
    outside = 2 * NORMAL.cdf(-edge)
    inside = sigma**2 * (1 - outside - 2 * edge * NORMAL.pdf(edge))
    return inside + outside, inside / (inside + outside)


@pytest.mark.parametrize("name", NAMES)
def test_moments_and_slopes_agree_with_initlab(gains, table, name):
    f = get_activation(name)
    measured = [gains["second_moment"](f, sigma) for sigma in SIGMAS]
    slopes = [table["map_slope"](f, sigma) for sigma in SIGMAS]
    assert measured == pytest.approx(moments.second_moment(name, SIGMAS), rel=1e-6)
    assert slopes == pytest.approx(moments.log_slope(name, SIGMAS), abs=1e-6)


@pytest.mark.parametrize("sigma", SIGMAS)
def test_moments_and_slopes_agree_with_closed_forms(gains, table, sigma):
    q = sigma**2
    for f, (moment, slope) in [
        (lambda z: z + 1, (q + 1, q / (q + 1))),
        (lambda z: np.maximum(z, 0) ** 3, (7.5 * q**3, 3)),
        (np.sin, (-math.expm1(-2 * q) / 2, 2 * q / math.expm1(2 * q))),
        (lambda z: np.clip(z, -1, 1), clipped(sigma)),
    ]:
        assert gains["second_moment"](f, sigma) == pytest.approx(moment, rel=1e-6)
        assert table["map_slope"](f, sigma) == pytest.approx(slope, abs=1e-6)


@given(st.floats(0.11, 9.9), st.floats(0.2, 6))
def test_reach_one_finds_a_planted_crossing(gains, crossing, power):
    found = gains["reach_one"](lambda sigma: (sigma / crossing) ** power)
    assert found == pytest.approx(crossing)


@pytest.mark.parametrize("name", NAMES)
def test_gain_agrees_with_initlab(gains, name):
    profile = activation_profile(name)
    expected = pytest.approx(profile.sigma_star) if profile.feasible else None
    assert gains["gain"](get_activation(name)) == expected


def test_gains_worked_by_hand(gains):
    gain = gains["gain"]
    assert gain(lambda z: np.maximum(z, 0.2 * z)) == pytest.approx((2 / 1.04) ** 0.5)
    assert gain(lambda z: z**3) == pytest.approx(15 ** (-1 / 6))
    assert gain(lambda z: z + 0.6) == pytest.approx(0.8)
    assert gain(lambda z: z + 2) is None
    assert gain(np.sin) is None


@given(st.floats(0.01, 20), st.booleans(), st.none() | st.integers(1, 200))
def test_verdicts_and_depths_agree_with_initlab(table, chi, feasible, depth):
    chi *= 1 + 1e-7  # The question leaves the boundaries themselves to rounding error.
    profile = ActivationProfile("f", chi, 1.0, feasible, None, depth)
    deepest = "any" if profile.max_depth == math.inf else profile.max_depth
    assert table["judge"](chi, feasible, depth) == profile.verdict
    assert table["safe_depth"](chi, feasible) == deepest


def test_verdicts_and_depths_worked_by_hand(table):
    """1.25 to the tenth is 9.3, and to the eleventh 11.6."""
    assert table["safe_depth"](1.25, True) == 10
    assert table["judge"](1.25, True, 10) == "expansive"
    assert table["judge"](1.25, True, 11) == "unstable"
    assert table["table_row"](lambda z: z * np.abs(z), 3**-0.25, True) == [
        pytest.approx(2),
        "expansive",
        3,
    ]


@pytest.mark.parametrize("name", NAMES)
def test_a_row_and_its_given_values_agree_with_initlab(table, name):
    profile = activation_profile(name)
    f, sigma, feasible = table["ACTIVATIONS"][name]
    chi, verdict, depth = table["table_row"](f, sigma, feasible)
    assert (sigma, feasible) == (pytest.approx(profile.sigma_star, abs=1e-6), profile.feasible)
    assert (chi, verdict) == (pytest.approx(profile.chi, abs=1e-6), profile.verdict)
    assert str(depth or "") == (depth_cell(profile) or "")
    assert table["PUBLISHED_TABLE"][name] == [round(chi, 3), verdict, depth]


def test_the_numbers_in_the_mark_schemes(gains, table):
    assert round(gains["second_moment"](gains["gelu"], 1.0) ** -0.5, 3) == 1.534
    assert round(gains["gain"](gains["gelu"]), 3) == 1.468
    assert round(gains["gain"](table["hardswish"]), 6) == table["HARDSWISH_GAIN"]
    chi, _, depth = table["table_row"](table["hardswish"], table["HARDSWISH_GAIN"], True)
    assert (round(chi, 3), depth) == (1.202, 12)
    assert [chi**39, chi**40] == pytest.approx([1300, 1560], rel=0.01)


FIXED_LIMITS = """
def second_moment(f, sigma):
    return integrate.quad(lambda z: f(z) ** 2 * normal_density(z / sigma) / sigma, -100, 100)[0]
"""
FEW_HALVINGS = """
def reach_one(curve):
    low, high = SIGMA_MIN, SIGMA_MAX
    if curve(low) > 1 or curve(high) < 1:
        return None
    while high - low > 1e-4:
        middle = (low + high) / 2
        low, high = (middle, high) if curve(middle) < 1 else (low, middle)
    return (low + high) / 2
"""
FIXED_GRID = """
def map_slope(f, sigma):
    x = np.linspace(-20, 20, 10_000) / sigma
    return (np.average(x**2, weights=f(sigma * x) ** 2 * normal_density(x)) - 1) / 2
"""
TINY_NUDGE = """
def map_slope(f, sigma):
    up, down = (
        integrate.quad(lambda x: f(s * x) ** 2 * normal_density(x), -np.inf, np.inf)[0]
        for s in sigma * np.exp([5e-7, -5e-7])
    )
    return np.log(up / down) / 2e-6
"""


@pytest.mark.parametrize(
    ("assignment", "function", "source"),
    [
        pytest.param(GAIN, "second_moment", FIXED_LIMITS, id="04-gain-fixed limits"),
        pytest.param(GAIN, "reach_one", FEW_HALVINGS, id="04-gain-few halvings"),
        pytest.param(STABILITY, "map_slope", FIXED_GRID, id="05-stability-fixed grid"),
        pytest.param(STABILITY, "map_slope", TINY_NUDGE, id="05-stability-tiny nudge"),
    ],
)
def test_a_method_too_rough_for_a_hidden_test_fails_a_visible_one(assignment, function, source):
    first = first_error(assignment, {function: source})
    assert first
    assert first.failure.call.startswith(function)
    assert first.failure.difference.startswith("First difference")
