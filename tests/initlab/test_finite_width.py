import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from initlab.numerics.finite_width import (
    measure_ratios,
    ratio_variance,
    reciprocal_sum,
    sample_ratios,
    typical_ratio,
)


def test_the_law_on_a_stack_worked_out_on_paper():
    widths = [7, 5, 10]
    assert reciprocal_sum(widths) == pytest.approx(0.3)
    assert ratio_variance(widths) == pytest.approx(2 * 1.5 - 1)
    assert typical_ratio(widths) == pytest.approx(math.exp(-0.75))


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.lists(st.integers(30, 500), min_size=2, max_size=6))
def test_sampled_ratios_have_the_mean_variance_and_median_of_the_law(widths):
    ratios = sample_ratios(widths, networks=20_000, seed=0)[:, -1]
    assert ratios.mean() == pytest.approx(1, abs=0.03)
    assert ratios.var() == pytest.approx(ratio_variance(widths), rel=0.15)
    assert np.median(ratios) == pytest.approx(typical_ratio(widths), rel=0.04)


def test_sampling_the_law_cannot_be_told_from_drawing_real_networks():
    widths = [3, 12, 2, 20]
    real = measure_ratios(widths, networks=3000, seed=0)
    sampled = sample_ratios(widths, networks=30_000, seed=1)
    assert stats.ks_2samp(real, sampled).pvalue.min() > 0.001
    assert np.mean(sampled[:, -1] == 0) == pytest.approx(1 / 4, abs=0.01)


@pytest.mark.parametrize(
    ("distribution", "linear", "variance"),
    [
        ("gaussian", True, 2 / 8),
        ("gaussian", False, 5 / 8),
        ("orthogonal", True, 0),
        ("orthogonal", False, 3 / 10),
    ],
)
def test_the_variance_of_one_square_layer(distribution, linear, variance):
    ratios = measure_ratios([8, 8], networks=4000, seed=0, distribution=distribution, linear=linear)
    assert ratios.mean() == pytest.approx(1, abs=0.04)
    assert ratios.var() == pytest.approx(variance, rel=0.1)


@pytest.mark.parametrize("widths", [[], [4], [4, 0], [4, 2.5]])
@pytest.mark.parametrize("function", [ratio_variance, reciprocal_sum, typical_ratio])
def test_impossible_widths_are_refused(function, widths):
    with pytest.raises(ValueError, match="width"):
        function(widths)
