import numpy as np
import pytest

from initlab import activation_profile
from initlab.numerics.activations import get_activation
from initlab.numerics.moments import second_moment
from initlab.numerics.variance_map import VarianceMap, edge_of_chaos
from tests.book.chapter_code import run_chapter


@pytest.fixture(scope="module")
def chapter():
    return run_chapter("any-activation")


def printed(chapter, first_word):
    return [words[1:] for words in chapter.printed if words[:1] == [first_word]]


def test_under_he_gelu_fades_and_tanh_holds_its_fixed_point(chapter):
    relu, gelu, tanh = chapter.variables.spreads.values()
    assert 0.3 < relu.min() < relu.max() < 3
    assert gelu[:, -1].max() < 0.01
    (q,) = VarianceMap("tanh", np.sqrt(2)).fixed_points()
    assert f"$q = {q:.2f}$. That is a spread of {np.sqrt(q):.2f}," in chapter.prose
    assert tanh[:, 15:] == pytest.approx(np.sqrt(q), rel=0.04)


def test_gelu_is_near_a_relu_but_passes_a_quarter_to_a_half(chapter):
    z = np.linspace(-5, 5, 10_001)
    gap = np.abs(get_activation("gelu")(z) - z.clip(0)).max()
    assert f"by more than {np.ceil(100 * gap) / 100}." in chapter.prose
    sigma = np.array([1e-3, 1e3])
    assert second_moment("gelu", sigma) / sigma**2 == pytest.approx([0.25, 0.5], rel=1e-4)


def test_a_million_samples_buy_about_three_digits():
    z = np.random.default_rng(0).normal(0, 2, size=1_000_000)
    error = np.mean(np.tanh(z) ** 2) - second_moment("tanh", 2)
    assert 1e-4 < abs(error) < 1e-3


def test_the_gains(chapter):
    gelu, silu, elu, selu = (
        float(printed(chapter, name)[0][0]) for name in ("gelu", "silu", "elu", "selu")
    )
    assert min(gelu, silu) > np.sqrt(2) > elu > selu == 1
    doubled = activation_profile(lambda z: 2 * np.tanh(z))
    assert rf"$\sigma^* = {doubled.sigma_star:.3f}$" in chapter.prose


def test_saturation(chapter):
    *_, mean_square, _, flat = printed(chapter, "spread")[1]
    assert f"mean square of {mean_square.rstrip(',')} we have pushed {flat} of" in chapter.prose


def test_the_four_cobwebs(chapter):
    relu, tanh_1, tanh_2, squared = (panel[1] for panel in chapter.variables.panels)
    assert relu.fixed_points() == tanh_1.fixed_points() == []
    assert tanh_1.orbit(0.9, 200)[-1] == pytest.approx(1 / (2 * 200), rel=0.03)
    assert [tanh_2.orbit(start, 8)[-1] for start in (0.2, 3.8)] == pytest.approx(
        [2.1] * 2, abs=0.03
    )
    assert squared.orbit(0.72, 5)[-1] < 0.1
    assert squared.orbit(0.9, 5)[-1] > 10


def test_chi_1_at_pytorchs_gain(chapter):
    step = VarianceMap("tanh", 5 / 3)
    assert rf"$\chi_1 = {step.chi_1(step.fixed_points()[0]):.2f}$" in chapter.prose


def test_real_gaps_grow_by_chi_1(chapter):
    chi_1 = chapter.variables.chi_1
    rng = np.random.default_rng(1)
    for gain in chi_1:
        # χ₁ is a mean over networks, and holds once the variance has settled, for a tiny gap.
        gaps = np.array([list(chapter.variables.gaps(gain, rng, depth=15)) for _ in range(4)])
        assert np.mean(gaps[:, 5:] / gaps[:, 4:-1]) == pytest.approx(chi_1[gain], rel=0.04)
    closing, holding, opening = (gap[-1] / gap[0] for gap in chapter.variables.measured.values())
    assert closing < 1e-3 < 0.5 < holding < 2 < 1e3 < opening
    assert chi_1[1] < round(chi_1[1.33], 2) == 1 < chi_1[2.5]
    assert edge_of_chaos("tanh", 1e-6) == pytest.approx((1, 0), abs=1e-5)
