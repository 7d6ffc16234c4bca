"""A small classifier in NumPy: its forward pass, and its gradients by backpropagation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

__all__ = ["Network"]

Floats = NDArray[np.floating[Any]]
Labels = NDArray[np.int64]

# Keeps layer normalization from dividing by zero; PyTorch's LayerNorm uses the same value.
_EPSILON = 1e-5

# Each activation, and its slope.
_CURVES: dict[str, tuple[Callable[[Floats], Any], Callable[[Floats], Any]]] = {
    "relu": (lambda z: np.maximum(z, 0), lambda z: z > 0),
    "elu": (
        lambda z: np.maximum(z, 0) + np.expm1(np.minimum(z, 0)),
        lambda z: np.exp(np.minimum(z, 0)),
    ),
    "silu": (lambda z: z * expit(z), lambda z: expit(z) * (1 + z * expit(-z))),
    "softplus": (lambda z: np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z))), expit),
}


@dataclass(frozen=True)
class Network:
    """Fully connected layers with an activation between each pair. The last scores the classes.

    Weights are stored (in, out), and a batch has one example in each row.

    With a `branch_scale` β, each hidden layer after the first is residual: it adds β times its
    usual pre-activation to the one before. With `layer_norm`, each example's pre-activations are
    brought to mean 0 and spread 1 on their way into the activation, which is "relu", "elu",
    "silu" or "softplus".
    """

    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]
    branch_scale: float | None = None
    layer_norm: bool = False
    activation: str = "relu"

    def pre_activations(self, inputs: Floats) -> list[Floats]:
        """Return z for every layer; the last is the class scores."""
        return self._forward(inputs)[1]

    def loss(self, inputs: Floats, labels: Labels) -> float:
        """Return the mean cross-entropy, in nats."""
        log_chances = _log_softmax(self.pre_activations(inputs)[-1])
        return float(-log_chances[np.arange(len(labels)), labels].mean())

    def accuracy(self, inputs: Floats, labels: Labels) -> float:
        """Return the share of examples whose own class scores highest. Overflow is a miss."""
        with np.errstate(over="ignore", invalid="ignore"):
            scores = self.pre_activations(inputs)[-1]
        return float(np.mean((scores.argmax(axis=1) == labels) & np.isfinite(scores).all(axis=1)))

    def gradients(self, inputs: Floats, labels: Labels) -> tuple[list[Floats], list[Floats]]:
        """Return the gradient of `loss` for each weight matrix, and for each bias vector."""
        arriving, pre_activations, activated = self._forward(inputs)
        _, slope = _CURVES[self.activation]
        delta = np.exp(_log_softmax(pre_activations[-1]))
        delta[np.arange(len(labels)), labels] -= 1
        delta /= len(labels)

        for_weights, for_biases = [], []
        for layer in reversed(range(len(self.weights))):
            scale = self._residual_scale(layer)
            branch = delta if scale is None else scale * delta
            for_weights.append(arriving[layer].T @ branch)
            for_biases.append(branch.sum(axis=0))
            if layer > 0:
                back = (branch @ self.weights[layer].T) * slope(activated[layer - 1])
                if self.layer_norm:
                    back = _back_through_normalization(back, pre_activations[layer - 1])
                delta = back if scale is None else delta + back
        return for_weights[::-1], for_biases[::-1]

    def _forward(self, inputs: Floats) -> tuple[list[Floats], list[Floats], list[Floats]]:
        """Return what arrives at each layer, its pre-activation, and what its activation gets."""
        activate, _ = _CURVES[self.activation]
        arriving, activated = [inputs], []
        pre_activations: list[Floats] = []
        for layer, (weights, biases) in enumerate(zip(self.weights, self.biases, strict=True)):
            if layer > 0:
                z = pre_activations[-1]
                activated.append(_normalize(z)[0] if self.layer_norm else z)
                arriving.append(activate(activated[-1]))
            branch = arriving[-1] @ weights + biases
            scale = self._residual_scale(layer)
            pre_activations.append(branch if scale is None else z + scale * branch)
        return arriving, pre_activations, activated

    def _residual_scale(self, layer: int) -> float | None:
        # The first and last layers change the width, so they have nothing to add to.
        return self.branch_scale if 0 < layer < len(self.weights) - 1 else None


def _log_softmax(scores: Floats) -> Floats:
    shifted: Floats = scores - scores.max(axis=1, keepdims=True)
    log_total: Floats = np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return shifted - log_total


def _row_means(values: Floats) -> Floats:
    # On batches this small, ndarray.mean spends most of its time on overhead.
    totals: Floats = np.einsum("ij->i", values)
    means: Floats = totals[:, np.newaxis] / values.shape[1]
    return means


def _normalize(z: Floats) -> tuple[Floats, Floats]:
    """Return each row at mean 0 and spread 1, and the spreads that they were divided by."""
    centred = z - _row_means(z)
    spreads = np.sqrt(_row_means(centred * centred) + _EPSILON)
    return centred / spreads, spreads


def _back_through_normalization(gradient: Floats, z: Floats) -> Floats:
    normalized, spreads = _normalize(z)
    along = normalized * _row_means(gradient * normalized)
    # Normalization undoes a shift or a stretch of z, so those parts of the gradient drop out.
    remainder: Floats = gradient - _row_means(gradient) - along
    return remainder / spreads
