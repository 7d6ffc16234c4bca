import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from initlab.numerics.propagation import backward_variances, forward_variances
from initlab.numerics.schemes import layer_variances

stacks = st.lists(st.integers(1, 4096), min_size=2, max_size=30)
mean_squares = st.floats(1e-3, 1e3)
quick = settings(derandomize=True, deadline=None, max_examples=40)


def test_a_stack_worked_by_hand():
    widths, variances = [6, 3, 3], [2 / 9, 1 / 3]
    assert forward_variances(widths, variances) == pytest.approx([4 / 3, 2 / 3])
    assert backward_variances(widths, variances) == pytest.approx([1 / 4, 1 / 2])


@quick
@given(stacks, mean_squares)
def test_he_holds_the_signal_at_any_widths(widths, mean_square):
    found = forward_variances(widths, layer_variances("he", widths), input_mean_square=mean_square)
    assert found == pytest.approx([2 * mean_square] * (len(widths) - 1))


@quick
@given(stacks, mean_squares)
def test_he_changes_the_gradient_only_by_a_ratio_of_widths(widths, mean_square):
    variances = layer_variances("he", widths)
    found = backward_variances(widths, variances, output_mean_square=mean_square)
    assert found == pytest.approx([mean_square / 2 * widths[-1] / n for n in widths[1:]])


def test_another_activation_enters_through_its_moment_maps():
    # For f(z) = z², E[f²] = 3q² and E[f′²] = 4q.
    stack = [2, 4, 5], [0.5, 0.25]
    square = {"input_mean_square": 2.0, "moment": lambda q: 3 * q**2}
    assert forward_variances(*stack, **square) == pytest.approx([2, 12])
    backward = backward_variances(*stack, **square, slope_moment=lambda q: 4 * q)
    assert backward == pytest.approx([48 * 1.25 * 8, 48])


def test_nothing_is_rounded():
    widths = [8] * 101
    found = forward_variances(widths, layer_variances("xavier", widths))
    np.testing.assert_allclose(found, 0.5 ** np.arange(100))


@pytest.mark.parametrize("predict", [forward_variances, backward_variances])
@pytest.mark.parametrize(
    ("variances", "mean_square", "message"),
    [
        ([1.0], 1, "3 widths need 2, not 1"),
        ([1.0, -1.0], 1, "weight variance must be finite"),
        ([1.0, 1.0], math.inf, "mean square must be finite"),
    ],
)
def test_bad_input_names_its_cause(predict, variances, mean_square, message):
    with pytest.raises(ValueError, match=message):
        predict([2, 2, 2], variances, input_mean_square=mean_square)
