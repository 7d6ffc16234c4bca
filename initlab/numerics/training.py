"""Start a network on the digits, and train it by stochastic gradient descent or Adam."""

import copy
import math
from itertools import pairwise

import numpy as np

from initlab.numerics.digits import Digits
from initlab.numerics.network import Floats, Network
from initlab.numerics.schemes import check_count, check_scale, layer_variances
from initlab.numerics.simulation import draw_weights

__all__ = ["draw_network", "rescale", "train"]

_PIXELS = 64
_CLASSES = 10


def draw_network(
    scheme: str,
    depth: int,
    *,
    seed: int,
    width: int = 64,
    branch_scale: float | None = None,
    layer_norm: bool = False,
    activation: str = "relu",
    gain: float = 1,
) -> Network:
    """Draw a digit classifier with `depth` hidden layers, in single precision.

    Weights are Gaussian and biases zero, except that "pytorch" draws both uniformly between
    ±1/√fan_in, as `torch.nn.Linear` does. The weights are then multiplied by `gain`.
    """
    check_count("depth", depth)
    widths = [_PIXELS, *[width] * depth, _CLASSES]
    variances = layer_variances(scheme, widths, gain=gain)
    rng = np.random.default_rng(seed)
    if scheme == "pytorch":
        weights, biases = [], []
        for (fan_in, fan_out), variance in zip(pairwise(widths), variances, strict=True):
            bound = math.sqrt(3 * variance)
            weights.append(rng.uniform(-bound, bound, (fan_in, fan_out)))
            biases.append(rng.uniform(-bound, bound, fan_out))
    else:
        weights = draw_weights(widths, variances, seed=rng)
        biases = [np.zeros(fan_out) for fan_out in widths[1:]]
    return Network(
        tuple(matrix.astype(np.float32) for matrix in weights),
        tuple(vector.astype(np.float32) for vector in biases),
        branch_scale,
        layer_norm,
        activation,
    )


def rescale(network: Network, inputs: Floats) -> Network:
    """Return a copy whose every layer has pre-activations of mean square 1 on these inputs.

    Layers are corrected in order, each after those that feed it.
    """
    if network.branch_scale is not None:
        raise ValueError("Cannot rescale a residual network: its skips do not scale with weights.")
    network = copy.deepcopy(network)
    for layer, (weights, biases) in enumerate(zip(network.weights, network.biases, strict=True)):
        spread = math.sqrt(np.mean(network.pre_activations(inputs)[layer] ** 2))
        if not 0 < spread < math.inf:
            raise ValueError(f"Cannot rescale layer {layer + 1}: its spread is {spread}.")
        weights /= spread
        biases /= spread
    return network


def train(
    network: Network,
    digits: Digits,
    *,
    seed: int,
    epochs: int = 10,
    learning_rate: float = 0.01,
    batch: int = 32,
    adam: bool = False,
) -> Network:
    """Return a trained copy of the network. The seed orders the images."""
    check_count("number of epochs", epochs)
    check_count("batch size", batch)
    check_scale("learning rate", learning_rate)
    network = copy.deepcopy(network)
    rng = np.random.default_rng(seed)
    parameters = network.weights + network.biases
    rules = [_Adam(values) if adam else lambda gradient: gradient for values in parameters]
    # Overflow is one of the outcomes that we study, and it shows as an accuracy of 0.
    with np.errstate(over="ignore", invalid="ignore"):
        for _ in range(epochs):
            order = rng.permutation(len(digits.train_labels))
            for rows in np.split(order, range(batch, len(order), batch)):
                for_weights, for_biases = network.gradients(
                    digits.train_inputs[rows], digits.train_labels[rows]
                )
                for values, rule, gradient in zip(
                    parameters, rules, for_weights + for_biases, strict=True
                ):
                    values -= learning_rate * rule(gradient)
    return network


class _Adam:
    """Turns each gradient of one array into Adam's step, with PyTorch's default settings."""

    def __init__(self, values: Floats) -> None:
        self.steps, self.mean, self.square = 0, np.zeros_like(values), np.zeros_like(values)

    def __call__(self, gradient: Floats) -> Floats:
        self.steps += 1
        self.mean += 0.1 * (gradient - self.mean)
        self.square += 0.001 * (gradient * gradient - self.square)
        size = np.sqrt(self.square / (1 - 0.999**self.steps)) + 1e-8
        step: Floats = self.mean / (1 - 0.9**self.steps) / size
        return step
