import math

import numpy as np
import pytest
from scipy.special import ndtr

from initlab.numerics import moments
from initlab.numerics.propagation import forward_variances
from initlab.numerics.schemes import weight_variance
from tests.book.chapter_code import run_chapter


@pytest.fixture(scope="module")
def chapter():
    return run_chapter("scale-by-inputs")


def test_four_times_the_inputs_double_the_spread(chapter):
    measured = [float(row[3].rstrip(",")) for row in chapter.printed[:3]]
    assert measured == pytest.approx([1, 2, 4], rel=0.02)


def test_scaling_by_the_fan_in_holds_the_spread(chapter):
    assert chapter.variables.measured == pytest.approx([1] * 11, rel=0.05)


def test_the_variance_of_z_follows_the_mean_square(chapter):
    assert chapter.printed[4:7] == [
        ["0", "1.0", "1.0", "1.0"],
        ["2", "1.0", "5.0", "5.0"],
        ["2", "0.0", "4.0", "4.0"],
    ]


def test_a_relu_halves_only_the_mean_square(chapter):
    assert [row[-1] for row in chapter.printed[7:10]] == ["0.58", "0.34", "0.50"]
    assert rf"\approx {moments.variance('relu', 1.0):.3f}$ of the variance" in chapter.prose


def test_real_layers_have_the_factors_in_the_table(chapter):
    v = chapter.variables
    assert v.layer_factors["he"] == pytest.approx([1] * 7, rel=0.05)
    assert v.layer_factors["lecun"] == pytest.approx([0.5] * 7, rel=0.05)
    assert v.layer_factors["xavier"] == pytest.approx(128 / (128 + v.fan_outs), rel=0.05)


def test_three_shapes_of_weights_give_one_bell(chapter):
    v = chapter.variables
    cuts = np.linspace(-3, 3, 7)
    for weights in v.draws.values():
        assert weights.std() == pytest.approx(0.1, rel=0.01)
        z = v.inputs @ weights
        below = [np.mean(z < cut) for cut in cuts]
        assert below == pytest.approx(ndtr(cuts / math.sqrt(2)), abs=0.005)


def test_positive_weights_have_a_factor_in_the_hundreds(chapter):
    centred, positive = chapter.printed[-2:]
    assert centred[1:] == ["spread", "0.10,", "factor", "1"]
    assert positive[2] == "0.10,"
    assert 200 < int(positive[-1]) < 1000


def test_the_self_checks(chapter):
    for scheme in ("lecun", "xavier", "he"):
        assert f" {math.sqrt(weight_variance(scheme, 800, 200)):.3g}$" in chapter.prose
    assert f"0.25^2 + 0.5^2 = {0.25**2 + 0.5**2}$" in chapter.prose
    too_narrow = forward_variances([50] * 12, [weight_variance("he", 50, 50) / 3] * 11)
    assert f"3^5 = {math.sqrt(too_narrow[0] / too_narrow[10]):.0f}$" in chapter.prose
