import numpy as np
import pytest

from initlab.numerics.propagation import forward_variances
from initlab.numerics.schemes import layer_variances
from tests.book.chapter_code import run_chapter


@pytest.fixture(scope="module")
def chapter():
    return run_chapter("last-layer")


def predicted_variances(scheme, widths, **options):
    return forward_variances(widths, layer_variances(scheme, widths), **options)


def test_the_worked_example(chapter):
    signal = np.sqrt(predicted_variances("xavier", [6, 3, 3]))
    for spread in (*np.sqrt(layer_variances("xavier", [6, 3, 3])), *signal):
        assert rf"\approx {spread:.4f}$" in chapter.prose
    assert np.sqrt(chapter.variables.tiny.mean(axis=0)) == pytest.approx(signal, rel=0.01)


def test_he_holds_and_xavier_halves_every_two_layers(chapter):
    he, xavier = chapter.variables.theory.values()
    assert he == pytest.approx(np.sqrt(2))
    assert xavier[2:] / xavier[:-2] == pytest.approx(0.5)
    assert f"{xavier[-1]:.0e}" == "4e-08"
    assert 1e7 < he[-1] / xavier[-1] < 1e8
    for scheme in ("he", "xavier"):
        assert f"have spread {np.sqrt(layer_variances(scheme, [200, 200])[0]):.3f}" in chapter.prose


@pytest.mark.parametrize("scheme", ["he", "xavier"])
def test_real_networks_follow_the_theory_and_drift_with_depth(chapter, scheme):
    v = chapter.variables
    drift = np.abs(np.log(v.measured[scheme] / v.theory[scheme]))
    assert drift.max() < np.log(4)
    assert np.all(np.diff(drift.mean(axis=0)[[0, 9, 24, 49]]) > 0)


def test_biases_hold_the_spread_but_not_the_input(chapter):
    v = chapter.variables
    assert v.whole[20:].mean() == pytest.approx(0.14, abs=0.005)
    assert v.difference[-1] < 1e-7
    first, second = chapter.printed[-2:]
    assert first[1:] == second[1:]


def test_the_self_checks(chapter):
    uneven = predicted_variances("he", [8, 2, 32], input_mean_square=9)
    assert uneven == pytest.approx(18)
    assert rf"\approx {np.sqrt(uneven[0]):.4f}$" in chapter.prose
    for width in (200, 2000):
        faint = np.sqrt(predicted_variances("xavier", [width] * 21)) < 0.01
        assert f"first happens at layer {faint.argmax() + 1}." in chapter.prose
    funnel = predicted_variances("xavier", [64, 32, 16, 8])
    assert funnel[1:] / funnel[:-1] == pytest.approx(2 / 3)
