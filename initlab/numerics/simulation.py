"""Real stacks with random weights and zero biases, to set beside the theory.

A batch has one input in each row, and weights are stored (fan-in, fan-out), so z = a @ W.
The simulations take an activation by name or as any function; the passes take a function of arrays.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from initlab.numerics.activations import Activation, ActivationLike, get_activation
from initlab.numerics.schemes import check_count, check_scale, check_stack

__all__ = [
    "backward_pass",
    "draw_weights",
    "forward_pass",
    "simulate_backward",
    "simulate_forward",
]

Array = NDArray[np.float64]
Elementwise = Callable[[Array], Array]
Distribution = Literal["gaussian", "orthogonal"]
Seed = int | np.random.Generator


_RELU = get_activation("relu")
_RELU_SLOPE = Activation("relu's slope", lambda z: np.heaviside(z, 0.0))


def draw_weights(
    widths: Sequence[int],
    weight_variances: Sequence[float],
    *,
    seed: Seed,
    distribution: Distribution = "gaussian",
) -> list[Array]:
    """Draw one matrix for each layer, with entries of mean 0 and that layer's variance."""
    check_stack(widths, weight_variances)
    if distribution not in get_args(Distribution):
        choices = ", ".join(get_args(Distribution))
        raise ValueError(f"Unknown distribution {distribution!r}. Choose from: {choices}.")
    rng = np.random.default_rng(seed)
    weights = []
    for shape, variance in zip(pairwise(widths), weight_variances, strict=True):
        matrix = rng.standard_normal(shape)
        if distribution == "orthogonal":
            matrix = _orthogonalize(matrix)
        matrix *= np.sqrt(variance)
        weights.append(matrix)
    return weights


def forward_pass(
    weights: Sequence[Array], inputs: Array, activation: Elementwise = _RELU
) -> list[Array]:
    """Return the pre-activations z_1, …, z_L of a batch of inputs."""
    pre_activations = []
    signal = inputs
    for matrix in weights:
        pre_activations.append(signal @ matrix)
        signal = activation(pre_activations[-1])
    return pre_activations


def backward_pass(
    weights: Sequence[Array],
    pre_activations: Sequence[Array],
    output_gradient: Array,
    slope: Elementwise = _RELU_SLOPE,
) -> list[Array]:
    """Return the gradients δ_1, …, δ_L at the pre-activations, given the gradient at a_L."""
    deltas = []
    gradient = output_gradient
    for matrix, z in zip(reversed(weights), reversed(pre_activations), strict=True):
        deltas.append(gradient * slope(z))
        gradient = deltas[-1] @ matrix.T
    return deltas[::-1]


def simulate_forward(
    widths: Sequence[int],
    weight_variances: Sequence[float],
    *,
    seed: Seed,
    networks: int = 1,
    batch: int = 64,
    input_mean_square: float = 1.0,
    activation: ActivationLike = "relu",
    distribution: Distribution = "gaussian",
) -> Array:
    """Return the measured mean square of z_ℓ: a row for each network, a column for each layer.

    Each network has its own weights and its own batch of Gaussian inputs.
    """
    activation = get_activation(activation)
    rng = np.random.default_rng(seed)
    draws = _draws(widths, weight_variances, distribution, networks, batch, input_mean_square, rng)
    return np.array(
        [_mean_squares(forward_pass(weights, inputs, activation)) for weights, inputs in draws]
    )


def simulate_backward(
    widths: Sequence[int],
    weight_variances: Sequence[float],
    *,
    seed: Seed,
    networks: int = 1,
    batch: int = 64,
    input_mean_square: float = 1.0,
    output_mean_square: float = 1.0,
    activation: ActivationLike = "relu",
    slope: ActivationLike = _RELU_SLOPE,
    distribution: Distribution = "gaussian",
) -> Array:
    """Return the measured mean square of δ_ℓ: a row for each network, a column for each layer.

    The gradient that arrives at a_L is Gaussian. `slope` is the derivative of `activation`.
    """
    activation, slope = get_activation(activation), get_activation(slope)
    if activation.name != "relu" and slope is _RELU_SLOPE:
        raise ValueError("Any activation but a ReLU needs its derivative too: pass it as slope.")
    check_scale("output gradient's mean square", output_mean_square)
    rng = np.random.default_rng(seed)
    draws = _draws(widths, weight_variances, distribution, networks, batch, input_mean_square, rng)
    rows = []
    for weights, inputs in draws:
        pre_activations = forward_pass(weights, inputs, activation)
        arriving = rng.normal(0.0, np.sqrt(output_mean_square), (batch, widths[-1]))
        rows.append(_mean_squares(backward_pass(weights, pre_activations, arriving, slope)))
    return np.array(rows)


def _draws(
    widths: Sequence[int],
    weight_variances: Sequence[float],
    distribution: Distribution,
    networks: int,
    batch: int,
    input_mean_square: float,
    rng: np.random.Generator,
) -> Iterator[tuple[list[Array], Array]]:
    """Yield each network's weights and inputs in turn, so that memory does not grow with them."""
    check_count("number of networks", networks)
    check_count("batch size", batch)
    check_scale("input's mean square", input_mean_square)
    for _ in range(networks):
        weights = draw_weights(widths, weight_variances, seed=rng, distribution=distribution)
        yield weights, rng.normal(0.0, np.sqrt(input_mean_square), (batch, widths[0]))


def _orthogonalize(gaussian: Array) -> Array:
    """Return a uniformly random matrix with orthogonal rows or columns, and mean square 1."""
    rows, columns = gaussian.shape
    if rows < columns:
        return _orthogonalize(gaussian.T).T
    q, r = np.linalg.qr(gaussian)
    # QR's choice of signs is biased; making R's diagonal positive removes the bias.
    return np.asarray(q * np.sign(np.diag(r)) * np.sqrt(rows))


def _mean_squares(layers: Sequence[Array]) -> list[float]:
    return [float(np.mean(layer**2)) for layer in layers]
