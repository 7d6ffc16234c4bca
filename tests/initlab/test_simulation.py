import math

import numpy as np
import pytest
from scipy.special import erf

from initlab.numerics.propagation import backward_variances, forward_variances
from initlab.numerics.schemes import layer_variances
from initlab.numerics.simulation import (
    backward_pass,
    draw_weights,
    forward_pass,
    simulate_backward,
    simulate_forward,
)

WIDTHS = [40, 96, 48, 64]
VARIANCES = layer_variances("xavier", WIDTHS)


@pytest.mark.parametrize("distribution", ["gaussian", "orthogonal"])
def test_relu_stacks_average_to_the_theory(distribution):
    draws = {"seed": 0, "networks": 100, "batch": 16, "distribution": distribution}
    forward = simulate_forward(WIDTHS, VARIANCES, input_mean_square=4, **draws)
    backward = simulate_backward(WIDTHS, VARIANCES, output_mean_square=9, **draws)
    assert forward.shape == backward.shape == (100, 3)
    expected = forward_variances(WIDTHS, VARIANCES, input_mean_square=4)
    assert forward.mean(axis=0) == pytest.approx(expected, rel=0.06)
    expected = backward_variances(WIDTHS, VARIANCES, output_mean_square=9)
    assert backward.mean(axis=0) == pytest.approx(expected, rel=0.06)


def test_erf_stacks_match_their_closed_form_moments():
    measured = simulate_backward(
        WIDTHS,
        VARIANCES,
        seed=0,
        networks=50,
        activation=erf,
        slope=lambda z: 2 / np.sqrt(np.pi) * np.exp(-(z**2)),
    )
    expected = backward_variances(
        WIDTHS,
        VARIANCES,
        moment=lambda q: 2 / np.pi * np.arcsin(2 * q / (1 + 2 * q)),
        slope_moment=lambda q: 4 / np.pi / np.sqrt(1 + 4 * q),
    )
    assert measured.mean(axis=0) == pytest.approx(expected, rel=0.05)


def test_the_backward_pass_matches_finite_differences():
    weights = draw_weights([3, 5, 4, 2], [0.5] * 3, seed=1)
    rng = np.random.default_rng(2)
    inputs, arriving = rng.normal(size=(1, 3)), rng.normal(size=(1, 2))
    layers = forward_pass(weights, inputs, np.tanh)
    first = backward_pass(weights, layers, arriving, lambda z: np.cosh(z) ** -2)[0]

    def loss(z):
        return np.tanh(forward_pass(weights[1:], np.tanh(z), np.tanh)[-1]) @ arriving[0]

    nudges = 1e-6 * np.eye(5)
    assert first[0] == pytest.approx((loss(layers[0] + nudges) - loss(layers[0] - nudges)) / 2e-6)


@pytest.mark.parametrize("widths", [[5, 5], [3, 7], [7, 3], [1, 1]])
def test_orthogonal_weights_stretch_every_direction_alike(widths):
    (matrix,) = draw_weights(widths, [0.3], seed=0, distribution="orthogonal")
    assert list(matrix.shape) == widths
    assert np.linalg.svd(matrix, compute_uv=False) == pytest.approx(np.sqrt(0.3 * max(widths)))


def test_orthogonal_weights_favour_no_sign():
    weights = draw_weights([3] * 401, [1.0] * 400, seed=0, distribution="orthogonal")
    assert np.abs(np.mean(weights, axis=0)).max() < 0.2


@pytest.mark.parametrize("simulate", [simulate_forward, simulate_backward])
def test_the_seed_decides_the_draw_and_networks_differ(simulate):
    first, again, other = (simulate(WIDTHS, VARIANCES, seed=s, networks=2) for s in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert not np.array_equal(*first)


@pytest.mark.parametrize("tanh", ["tanh", math.tanh])
def test_an_activation_may_be_a_name_or_a_function_of_one_number(tanh):
    found = simulate_forward(WIDTHS, VARIANCES, seed=0, activation=tanh)
    assert found == pytest.approx(simulate_forward(WIDTHS, VARIANCES, seed=0, activation=np.tanh))


def test_an_activation_that_works_in_place_does_not_change_what_is_measured():
    found = simulate_forward(WIDTHS, VARIANCES, seed=0, activation=lambda z: z.clip(0, out=z))
    assert np.array_equal(found, simulate_forward(WIDTHS, VARIANCES, seed=0))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"networks": 0}, "number of networks"),
        ({"batch": 2.5}, "batch size"),
        ({"input_mean_square": -1}, "input's mean square"),
        ({"output_mean_square": -1}, "gradient's mean square"),
        ({"distribution": "cauchy"}, "Choose from: gaussian, orthogonal"),
        ({"activation": np.tanh}, "needs its derivative"),
        ({"activation": "rellu"}, "Unknown activation"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(ValueError, match=message):
        simulate_backward(WIDTHS, VARIANCES, seed=0, **options)
