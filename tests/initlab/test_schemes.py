import math

import numpy as np
import pytest

from initlab.numerics.schemes import layer_variances, weight_variance


@pytest.mark.parametrize(
    ("scheme", "expected"), [("he", 0.5), ("xavier", 0.2), ("lecun", 0.25), ("pytorch", 1 / 12)]
)
def test_four_inputs_and_six_outputs(scheme, expected):
    assert weight_variance(scheme, 4, 6) == pytest.approx(expected)


def test_gain_multiplies_the_spread():
    assert layer_variances("lecun", [4, 8, 3], gain=math.sqrt(2)) == pytest.approx([0.5, 0.25])


def test_each_layer_uses_its_own_fans():
    assert layer_variances("xavier", [6, 3, 3]) == pytest.approx([2 / 9, 1 / 3])


def test_small_numpy_integers_do_not_overflow():
    widths = np.array([200, 200], dtype=np.uint8)
    assert layer_variances("xavier", widths) == pytest.approx([1 / 200])


@pytest.mark.parametrize(
    ("scheme", "widths", "gain", "message"),
    [
        ("kaiming", [2, 2], 1, "Choose from: he, xavier, lecun, pytorch"),
        ("he", [2], 1, "at least two widths"),
        ("he", [2, 0], 1, "positive whole number, but it is 0"),
        ("he", [2.5, 2], 1, "positive whole number, but it is 2.5"),
        ("he", [2, 2], -1, "gain must be finite and not negative"),
        ("he", [2, 2], math.nan, "gain must be finite and not negative"),
    ],
)
def test_bad_input_names_its_cause(scheme, widths, gain, message):
    with pytest.raises(ValueError, match=message):
        layer_variances(scheme, widths, gain=gain)
