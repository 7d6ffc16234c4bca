"""Averages of f(z) for Gaussian z of mean 0 and spread σ. Each takes one σ or an array of them."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from initlab.errors import ActivationError
from initlab.numerics.activations import ActivationLike, get_activation
from initlab.numerics.quadrature import Integrand, Mesh

__all__ = ["log_slope", "mean", "second_moment", "squared_derivative", "variance"]


def mean(activation: ActivationLike, sigma: ArrayLike) -> Any:
    """E[f(z)]."""
    return _for_each_spread(activation, sigma, Mesh.mean)


def second_moment(activation: ActivationLike, sigma: ArrayLike) -> Any:
    """E[f(z)²], the mean square that the activation passes on."""
    return _for_each_spread(activation, sigma, lambda mesh, s: mesh.second_moment(s).value)


def variance(activation: ActivationLike, sigma: ArrayLike) -> Any:
    """Var[f(z)]."""

    def measure(mesh: Mesh, spread: float) -> float:
        # Centring first keeps a small variance from being lost beside a large mean.
        centred = Mesh.near(mesh.integrand.less(mesh.mean(spread)), spread)
        return centred.variance(spread).value

    return _for_each_spread(activation, sigma, measure)


def log_slope(activation: ActivationLike, sigma: ArrayLike) -> Any:
    """d log E[f(z)²] / d log Var(z). At σ* this is χ."""

    def measure(mesh: Mesh, spread: float) -> float:
        estimate = mesh.second_moment(spread)
        if not estimate.value:
            name = mesh.integrand.activation.name
            raise ActivationError(f"The second moment of {name} is 0 at σ = {spread:g}.")
        return estimate.slope / estimate.value

    return _for_each_spread(activation, sigma, measure)


def squared_derivative(activation: ActivationLike, sigma: ArrayLike) -> Any:
    """E[f'(z)²], to about five digits where f has kinks."""
    return _for_each_spread(activation, sigma, Mesh.squared_derivative)


def _for_each_spread(
    activation: ActivationLike, sigma: ArrayLike, measure: Callable[[Mesh, float], float]
) -> Any:
    sigmas = np.asarray(sigma, dtype=float)
    outside = sigmas[~((sigmas >= 1e-30) & (sigmas <= 1e30))]
    if outside.size:
        raise ValueError(f"A spread must lie between 1e-30 and 1e30, not {outside[0]:g}.")
    combed = cache(Integrand.of(get_activation(activation)).combed)

    def at(spread: float) -> float:
        mesh = Mesh.near(combed(4.0 ** round(np.log2(spread) / 2)), spread)
        mesh.require_accuracy(spread)
        return measure(mesh, spread)

    results = np.reshape([at(spread) for spread in sigmas.ravel().tolist()], sigmas.shape)
    return results if results.ndim else float(results)
