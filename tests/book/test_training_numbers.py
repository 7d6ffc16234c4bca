"""The chapter's experiments, on its first seed: all of it is too slow for a test.

Training differs between processors, so the bounds are those of the prose, not of one run.
"""

import math

import numpy as np
import pytest
from scipy import stats

from initlab.numerics.digits import split_digits
from initlab.numerics.training import draw_network, rescale, train

GUESSING = (0.03, 0.25)
BEHIND = (0, 0.6)
LEARNS = (0.75, 1)


@pytest.fixture(scope="module")
def digits():
    return split_digits()


def accuracy(network, digits, rate=0.01):
    trained = train(network, digits, seed=0, learning_rate=rate)
    return trained.accuracy(digits.test_inputs, digits.test_labels)


def rms(values):
    return np.sqrt(np.mean(np.square(values, dtype=float)))


@pytest.mark.parametrize(
    ("scheme", "depth", "design", "rate", "bounds"),
    [
        ("he", 2, {}, 0.01, (0.9, 1)),
        ("xavier", 2, {}, 0.01, (0.9, 1)),
        ("pytorch", 2, {}, 0.01, (0.6, 0.9)),
        ("xavier", 5, {}, 0.01, LEARNS),
        ("pytorch", 5, {}, 0.01, GUESSING),
        ("xavier", 10, {}, 0.01, (0.15, 0.4)),
        ("he", 20, {}, 0.01, LEARNS),
        ("xavier", 20, {}, 0.01, GUESSING),
        ("xavier", 10, {}, 0.1, LEARNS),
        ("xavier", 20, {}, 0.1, (0, 0.4)),
        ("xavier", 20, {}, 10, (0, 0.25)),
        ("xavier", 20, {"layer_norm": True}, 0.01, LEARNS),
        ("xavier", 20, {"branch_scale": 20**-0.5}, 0.01, LEARNS),
        ("he", 20, {"branch_scale": 1.0}, 0.01, (0, 0)),
        ("he", 40, {}, 0.01, BEHIND),
        ("he", 40, {"branch_scale": 40**-0.5}, 0.01, (0.9, 1)),
    ],
)
def test_which_starts_train(digits, scheme, depth, design, rate, bounds):
    low, high = bounds
    assert low <= accuracy(draw_network(scheme, depth, seed=0, **design), digits, rate) <= high


@pytest.mark.parametrize(("scheme", "bounds"), [("xavier", (0.6, 1)), ("pytorch", BEHIND)])
def test_adam_rescues_xavier_and_not_pytorchs_default(digits, scheme, bounds):
    network = draw_network(scheme, 20, seed=0)
    trained = train(network, digits, seed=0, learning_rate=0.001, adam=True)
    assert bounds[0] <= trained.accuracy(digits.test_inputs, digits.test_labels) <= bounds[1]


def test_rescaling_forgets_the_scheme_and_rescues_the_network(digits):
    he, xavier = (
        rescale(draw_network(scheme, 20, seed=0), digits.train_inputs[:256])
        for scheme in ("he", "xavier")
    )
    for one, other in zip(he.weights, xavier.weights, strict=True):
        np.testing.assert_allclose(one, other, rtol=1e-4)
    assert accuracy(xavier, digits) > LEARNS[0]


def test_xavier_starts_with_gradients_about_a_thousand_times_smaller(digits):
    batch = digits.train_inputs[:32], digits.train_labels[:32]
    he, xavier = (draw_network(s, 20, seed=0).gradients(*batch)[0] for s in ("he", "xavier"))
    assert all(500 < rms(one) / rms(other) < 2000 for one, other in zip(he, xavier, strict=True))


def test_pytorchs_biases_hold_the_spread_up_after_the_signal_has_gone(digits):
    network = draw_network("pytorch", 20, seed=0)
    hidden = network.pre_activations(digits.test_inputs.astype(float))[:-1]
    assert rms(hidden[5:]) == pytest.approx(math.sqrt(2 / (5 * 64)), rel=0.1)
    assert 1e-9 < rms(hidden[-1] - hidden[-1].mean(axis=0)) < 1e-7
    assert network.loss(digits.test_inputs, digits.test_labels) == pytest.approx(2.3, abs=0.02)


@pytest.mark.parametrize("branch_scale", [1.0, 20**-0.5])
def test_each_residual_layer_adds_its_branchs_variance(digits, branch_scale):
    networks = (draw_network("he", 5, seed=s, branch_scale=branch_scale) for s in range(100))
    hidden = np.array([n.pre_activations(digits.train_inputs[:16])[:-1] for n in networks])
    growth = (rms(hidden[:, -1]) / rms(hidden[:, 0])) ** 2
    assert growth == pytest.approx((1 + branch_scale**2) ** 4, rel=0.1)


def test_images_look_alike_after_forty_he_layers(digits):
    hidden = draw_network("he", 40, seed=0).pre_activations(digits.test_inputs)[:-1]
    first, last = (z.var(axis=0).mean() / np.mean(z**2) for z in (hidden[0], hidden[-1]))
    assert first > 0.95
    assert last < 0.25


def test_what_truncation_at_two_spreads_costs():
    truncated = stats.truncnorm(-2, 2)
    assert (round(truncated.std(), 4), round(1 - truncated.var(), 2)) == (0.8796, 0.23)
