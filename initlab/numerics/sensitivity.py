"""Measure in real random networks what χ predicts."""

from collections.abc import Sequence

import numpy as np

from initlab.numerics.activations import ActivationLike, get_activation
from initlab.numerics.elementwise import Array
from initlab.numerics.schemes import check_count
from initlab.numerics.stability import activation_profile

__all__ = ["measure_error_growth"]


def measure_error_growth(
    activations: Sequence[ActivationLike],
    *,
    width: int,
    depth: int,
    networks: int,
    seed: int,
    batch: int = 8,
    error: float = 1e-3,
) -> Array:
    """How much a relative error in the first layer's variance has grown after each layer.

    Each network has Gaussian weights of variance σ*²/width and zero biases. It is run on a batch
    of pre-activations of variance σ*², then on the same batch with that variance raised by `error`.
    The result has shape (activations, networks, depth + 1). The activations share their draws.
    """
    counts = {"width": width, "depth": depth, "number of networks": networks, "batch size": batch}
    for what, count in counts.items():
        check_count(what, count)
    if not 0 < error < np.inf:
        raise ValueError(f"The error must be a positive number, not {error!r}.")
    functions = [get_activation(activation) for activation in activations]
    gains = [_gain(function) for function in functions]
    rng = np.random.default_rng(seed)
    growth = np.ones((len(functions), networks, depth + 1))
    for network in range(networks):
        inputs = rng.standard_normal((batch, width))
        pair = np.stack([inputs, inputs * np.sqrt(1 + error)])
        signals = [gain * pair for gain in gains]
        for layer in range(1, depth + 1):
            weights = rng.standard_normal((width, width)) / np.sqrt(width)
            for i, (function, gain) in enumerate(zip(functions, gains, strict=True)):
                outputs = function(signals[i]).reshape(-1, width)
                signals[i] = gain * (outputs @ weights).reshape(pair.shape)
                plain, nudged = np.mean(signals[i] ** 2, axis=(1, 2))
                growth[i, network, layer] = np.log(nudged / plain) / np.log1p(error)
    return growth


def _gain(activation: ActivationLike) -> float:
    profile = activation_profile(activation)
    if not profile.feasible:
        raise ValueError(f"{profile.name} is infeasible: it has no σ* to start a network at.")
    return profile.sigma_star
