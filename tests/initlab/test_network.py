import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from initlab.numerics.network import Network


def random_network(rng, depth, **design):
    widths = [3, *[4] * depth, 5]
    weights = [rng.normal(size=(widths[i], widths[i + 1])) / 2 for i in range(depth + 1)]
    return Network(tuple(weights), tuple(rng.normal(size=n) for n in widths[1:]), **design)


def finite_differences(loss, values, step=1e-6):
    slopes = np.empty_like(values)
    for index, value in np.ndenumerate(values.copy()):
        values[index] = value + step
        above = loss()
        values[index] = value - step
        slopes[index] = (above - loss()) / (2 * step)
        values[index] = value
    return slopes


@pytest.mark.parametrize("branch_scale", [None, 0.4])
@pytest.mark.parametrize("layer_norm", [False, True])
@pytest.mark.parametrize("f", ["relu", "elu", "silu", "softplus"])
@settings(derandomize=True, deadline=None, max_examples=5)
@given(seed=st.integers(0, 10_000), depth=st.integers(1, 4))
def test_backpropagation_agrees_with_finite_differences(branch_scale, layer_norm, f, seed, depth):
    rng = np.random.default_rng(seed)
    network = random_network(
        rng, depth, branch_scale=branch_scale, layer_norm=layer_norm, activation=f
    )
    inputs, labels = rng.normal(size=(6, 3)), rng.integers(5, size=6)
    for_weights, for_biases = network.gradients(inputs, labels)
    for values, gradient in zip(
        network.weights + network.biases, for_weights + for_biases, strict=True
    ):
        expected = finite_differences(lambda: network.loss(inputs, labels), values)
        assert gradient == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("design", "second", "scores"),
    [
        ({}, [7, 1], [15, 3]),
        ({"branch_scale": 0.5}, [6.5, -0.5], [14, 1]),
        ({"layer_norm": True}, [3, 1], [3, 1]),
    ],
)
def test_a_forward_pass_worked_out_on_paper(design, second, scores):
    network = Network((2 * np.eye(2),) * 3, (np.ones(2),) * 3, **design)
    layers = np.concatenate(network.pre_activations(np.array([[1.0, -1.0]])))
    assert layers == pytest.approx(np.array([[3, -1], second, scores]), abs=1e-4)


def test_the_loss_of_guessing_is_the_log_of_the_number_of_classes():
    network = Network((np.zeros((2, 10)),), (np.full(10, 1e4),))
    assert network.loss(np.ones((3, 2)), np.array([0, 4, 9])) == pytest.approx(math.log(10))


def test_accuracy_counts_an_overflowed_answer_as_wrong():
    network = Network((np.eye(2),), (np.zeros(2),))
    inputs = np.array([[1.0, 0.0], [0.0, 1.0], [0.0, 1.0], [np.nan, np.nan]])
    assert network.accuracy(inputs, np.array([0, 1, 0, 0])) == 0.5
