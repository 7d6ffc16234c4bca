import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm

from initlab import ActivationError
from initlab.numerics.moments import log_slope, mean, second_moment, squared_derivative, variance

quick = settings(derandomize=True, deadline=None, max_examples=15)
spreads = st.floats(-6, 6).map(lambda power: 10**power)


@quick
@given(spreads)
def test_relu_at_any_scale(sigma):
    assert mean("relu", sigma) == pytest.approx(sigma / math.sqrt(2 * math.pi), rel=1e-12, abs=0)
    assert second_moment("relu", sigma) == pytest.approx(sigma**2 / 2, rel=1e-12, abs=0)
    assert variance("relu", sigma) / sigma**2 == pytest.approx((1 - 1 / math.pi) / 2, rel=1e-12)
    assert log_slope("relu", sigma) == pytest.approx(1, rel=1e-12)
    assert squared_derivative("relu", sigma) == pytest.approx(0.5, rel=1e-9)


@quick
@given(spreads)
def test_gelu_against_its_closed_form(sigma):
    q = sigma**2
    share = 1 / 4 + math.asin(q / (1 + q)) / (2 * math.pi)
    share += q / (math.pi * (1 + q) * math.sqrt(1 + 2 * q))
    assert second_moment("gelu", sigma) / q == pytest.approx(share, rel=1e-10)


def test_a_jump_is_followed_far_into_the_tail():
    sigma = np.geomspace(0.001, 100, 120)
    t = 0.5 / sigma
    exact = 2 * sigma**2 * (t * norm.pdf(t) + norm.sf(t))
    assert second_moment("hardshrink", sigma) == pytest.approx(exact, rel=1e-6, abs=1e-270)


def test_a_small_variance_survives_a_large_mean():
    assert variance("sigmoid", 1e-6) == pytest.approx(1e-12 / 16, rel=1e-6, abs=0)


def test_derivatives_with_and_without_kinks():
    assert squared_derivative(np.sin, 0.7) == pytest.approx((1 + math.exp(-0.98)) / 2, rel=1e-9)
    assert squared_derivative("hardtanh", 2) == pytest.approx(1 - 2 * norm.sf(0.5), rel=1e-5)


@pytest.mark.parametrize("activation", ["hardshrink", np.sign])
def test_a_jump_has_no_squared_derivative(activation):
    with pytest.raises(ActivationError, match="jumps"):
        squared_derivative(activation, 1)


def test_the_result_has_the_shape_of_the_spreads():
    assert type(second_moment("tanh", 1)) is float
    assert second_moment("identity", [[1, 2], [3, 4]]) == pytest.approx(np.array([[1, 4], [9, 16]]))


@pytest.mark.parametrize("sigma", [0, -1, math.nan, math.inf, [1, 0]])
def test_a_bad_spread_is_refused(sigma):
    with pytest.raises(ValueError, match="A spread must"):
        second_moment("relu", sigma)


def test_a_moment_that_diverges_at_this_spread_is_refused():
    assert second_moment(lambda z: np.exp(z**2), 0.4) == pytest.approx(1 / 0.6)
    with pytest.raises(ActivationError, match="grows too fast"):
        second_moment(lambda z: np.exp(z**2), 0.6)
