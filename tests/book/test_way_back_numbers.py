import numpy as np
import pytest

from initlab.numerics.propagation import backward_variances, forward_variances
from initlab.numerics.schemes import layer_variances
from initlab.numerics.simulation import backward_pass, draw_weights, forward_pass
from tests.book.chapter_code import run_chapter


@pytest.fixture(scope="module")
def chapter():
    return run_chapter("way-back")


def test_one_narrowing_layer_passes_back_a_quarter(chapter):
    printed = [float(words[-1]) for words in chapter.printed]
    assert printed == pytest.approx([1, 0.5, 0.25], abs=0.015)


def test_the_worked_example(chapter):
    widths = [6, 4, 2]
    first, second = backward_variances(
        widths, layer_variances("xavier", widths), output_mean_square=9
    )
    assert f"| {second:g} | **{second**0.5:.4f}** |" in chapter.prose
    assert f"| {2 * first:g} | {(2 * first) ** 0.5:.4f} |" in chapter.prose
    assert f"| {first:g} | **{first**0.5:.4f}** |" in chapter.prose


def test_the_funnel_costs_he_a_constant_and_real_networks_agree(chapter):
    v = chapter.variables
    assert (v.theory["he"][-1] / v.theory["he"][0]) ** 2 == pytest.approx(8)
    assert np.all(np.diff(v.theory["xavier"]) > 0)
    for scheme in ("he", "xavier"):
        assert v.measured[scheme] == pytest.approx(v.theory[scheme], rel=0.1)
    by_fan_out = forward_variances(v.funnel, [2 / n for n in v.funnel[1:]])
    assert by_fan_out[-1] / by_fan_out[0] == pytest.approx(8)


def test_a_level_tanh_signal_has_a_growing_gradient(chapter):
    v = chapter.variables
    assert v.signal[4:] == pytest.approx(v.signal[-1], rel=0.05)
    assert v.gradient[0] == pytest.approx(20, rel=0.2)
    assert np.all(np.diff(v.gradient[1:]) < 0)


def weight_gradient_spreads(scheme, widths):
    inputs, arriving = np.random.default_rng(0).normal(size=(2, 1, widths[0]))
    weights = draw_weights(widths, layer_variances(scheme, widths), seed=1)
    zs = forward_pass(weights, inputs)
    pairs = zip(
        [inputs, *np.maximum(zs[:-1], 0)], backward_pass(weights, zs, arriving), strict=True
    )
    return np.array([np.sqrt(np.mean((a.T @ delta) ** 2)) for a, delta in pairs])


def test_xavier_starves_every_layer_alike():
    he, xavier = (weight_gradient_spreads(scheme, [256] * 21) for scheme in ("he", "xavier"))
    assert he / xavier == pytest.approx(2 ** (19 / 2))
    assert xavier.max() / xavier.min() < 3


@pytest.mark.parametrize(("scheme", "factor"), [("lecun", 1), ("xavier", 0.012)])
def test_the_hourglass_exercise(scheme, factor):
    widths = [100, 400] * 10 + [100]
    variances = layer_variances(scheme, widths)
    for fans in (widths[:-1], widths[1:]):
        assert round(np.prod(np.multiply(fans, variances)), 3) == factor
