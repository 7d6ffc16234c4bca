import numpy as np
import pytest

from initlab import activation_profile
from initlab.numerics.schemes import layer_variances
from initlab.numerics.simulation import simulate_forward
from tests.book.chapter_code import BOOK


def row(label):
    lines = (BOOK / "which-init.md").read_text(encoding="utf-8").splitlines()
    (line,) = (line for line in lines if line.startswith(f"| {label} |"))
    return line


@pytest.mark.parametrize("label", ["ELU", "GELU", "SiLU"])
def test_the_gains_and_variances(label):
    gain = activation_profile(label.lower()).sigma_star
    assert f" {gain:.2f} | ${gain**2:.2f} / n_" in row(label)


@pytest.mark.parametrize("label", ["GELU", "SiLU"])
def test_the_depths(label):
    assert f"after {activation_profile(label.lower()).max_depth} layers" in row(label)


def test_errors_die_away_under_elu_and_selu_wants_lecuns_variance():
    assert activation_profile("elu").chi < 0.98
    assert activation_profile("selu").sigma_star == pytest.approx(1)


def test_the_variance_for_a_leaky_relu():
    slope = 0.3
    gain = activation_profile(lambda z: np.where(z > 0, z, slope * z)).sigma_star
    assert gain**2 == pytest.approx(2 / (1 + slope**2))


def test_a_tanh_signal_fades_slowly_under_xavier():
    widths = [128] * 31
    squares = simulate_forward(
        widths, layer_variances("xavier", widths), networks=4, seed=0, activation=np.tanh
    )
    assert squares[:, -1].mean() == pytest.approx(1 / (2 * 30), rel=0.25)
