"""The solutions of assignments 1 and 3, against `initlab`, closed forms and ties."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from initlab.numerics.propagation import backward_variances, forward_variances
from initlab.numerics.schemes import layer_variances
from initlab.numerics.simulation import simulate_backward, simulate_forward
from tests.assignments.marking import edited, lost, solution
from tests.course import template

FORWARD = ("01-signal-spread", "signal_spread")
BACKWARD = ("03-gradient-spread", "gradient_spread")
stacks = st.lists(st.integers(1, 3000), min_size=2, max_size=12)
schemes = st.sampled_from(["he", "xavier"])
spreads = st.floats(0.01, 100)


@pytest.fixture(scope="module")
def signal_spread():
    return solution(*FORWARD)


@pytest.fixture(scope="module")
def gradient_spread():
    return solution(*BACKWARD)


def rounded(exact):
    return pytest.approx(list(exact), abs=5.0001e-5, rel=0)


@given(stacks, schemes, spreads)
def test_signal_spread_agrees_with_initlab(signal_spread, sizes, scheme, spread):
    variances = layer_variances(scheme, sizes)
    forward = forward_variances(sizes, variances, input_mean_square=spread**2)
    assert signal_spread(sizes, scheme, spread) == [
        rounded(np.sqrt(variances)),
        rounded(np.sqrt(forward)),
    ]


@given(stacks, schemes, spreads)
def test_gradient_spread_agrees_with_initlab(gradient_spread, sizes, scheme, spread):
    variances = layer_variances(scheme, sizes)
    backward = backward_variances(sizes, variances, output_mean_square=spread**2)
    assert gradient_spread(sizes, scheme, spread) == rounded(np.sqrt(backward))


@pytest.mark.parametrize("scheme", ["he", "xavier"])
def test_both_agree_with_real_networks(signal_spread, gradient_spread, scheme):
    sizes = [40, 120, 60, 90]
    stack = (sizes, layer_variances(scheme, sizes))
    forward = simulate_forward(*stack, seed=0, networks=100, batch=16, input_mean_square=9)
    backward = simulate_backward(*stack, seed=0, networks=100, batch=16, output_mean_square=9)
    assert signal_spread(sizes, scheme, 3)[1] == pytest.approx(forward.mean(0) ** 0.5, rel=0.03)
    assert gradient_spread(sizes, scheme, 3) == pytest.approx(backward.mean(0) ** 0.5, rel=0.03)


@given(stacks, spreads)
def test_the_closed_forms_under_he(signal_spread, gradient_spread, sizes, spread):
    assert signal_spread(sizes, "he", spread)[1] == rounded(spread * 2**0.5 for _ in sizes[1:])
    assert gradient_spread(sizes, "he", spread) == rounded(
        spread * math.sqrt(sizes[-1] / (2 * width)) for width in sizes[1:]
    )


def test_a_square_stack_under_xavier_halves_at_each_layer(signal_spread, gradient_spread):
    sizes = [256] * 21
    assert signal_spread(sizes, "xavier", 1)[1] == rounded(2 ** (-k / 2) for k in range(20))
    assert gradient_spread(sizes, "xavier", 1) == rounded(2 ** (k / 2) for k in range(-20, 0))


def test_the_numbers_in_the_mark_schemes(signal_spread, gradient_spread):
    deep = [256] * 21
    hourglass = [256] + [256] * 3 + [64] * 3 + [16] * 3 + [64] * 3 + [256] * 3
    assert signal_spread(deep, "he", 1)[1][-1] == 1.4142
    assert signal_spread(deep, "xavier", 1)[1][-1] == 0.0014
    assert gradient_spread(hourglass, "he", 1)[0] == 0.7071
    assert gradient_spread(hourglass[:7] + [4] * 100 + hourglass[10:], "he", 1)[0] == 0.7071
    assert gradient_spread(hourglass, "xavier", 1)[0] == 0.0035


def nudged(assignment, function, nudge):
    """The solution, with each number moved a little before it is rounded."""
    source = template(assignment).solutions[function].replace("round(", "nudged_round(")
    return {function: f"nudged_round = lambda x, places: round(x + {nudge}, places)\n{source}"}


@pytest.mark.parametrize("question", [FORWARD, BACKWARD])
@pytest.mark.parametrize("direction", [-1, 1])
def test_a_tie_may_go_either_way_but_a_near_miss_may_not(grade, question, direction):
    assignment, _ = question
    assert lost(grade, assignment, nudged(*question, direction * 1e-13)) == {}
    assert "rounding" in lost(grade, assignment, nudged(*question, direction * 4e-5))


@pytest.mark.parametrize("question", [FORWARD, BACKWARD])
def test_the_hidden_tests_hold_a_tie(question):
    (cell,) = [cell for cell in template(question[0]).master.cells if cell.id == "rounding"]
    assert "[0.03125," in cell.source


@pytest.mark.parametrize(
    ("question", "old", "new", "kept"),
    [
        (FORWARD, "variance / 2", "variance", {"he_weights", "xavier_weights", "first_layer"}),
        (BACKWARD, "spreads[::-1]", "spreads", {"square_layers", "uneven_he", "rounding"}),
        (BACKWARD, "= fan_out * ", "= fan_in * ", {"single_layer", "square_layers"}),
        (BACKWARD, "2 / fan_in if", "2 / fan_out if", {"worked_example", "uneven_xavier"}),
    ],
)
def test_one_slip_keeps_the_marks_for_other_ideas(grade, question, old, new, kept):
    assignment, function = question
    source = template(assignment).solutions[function].replace(old, new)
    failed = lost(grade, assignment, {function: source})
    assert failed
    assert kept.isdisjoint(failed)


def test_an_answer_may_reverse_its_argument_in_place(grade):
    assignment, function = BACKWARD
    loop = "layer_sizes.reverse()\n    for layer in range("
    answer = edited(*BACKWARD, "for layer in reversed(range(", loop).replace("))):", ")):")
    answer = answer.replace("fan_in, fan_out = ", "fan_out, fan_in = ")
    calls = edited(assignment, "hourglass", "list(hourglass)", "hourglass")
    assert lost(grade, assignment, {function: answer, "hourglass": calls}) == {}
