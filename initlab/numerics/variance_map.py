"""How q = Var(z) passes from one wide layer to the next, and where it comes to rest."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from initlab.numerics import moments
from initlab.numerics.activations import ActivationLike, get_activation
from initlab.numerics.elementwise import Array

__all__ = ["VarianceMap", "edge_of_chaos"]

_SMALLEST, _LARGEST = 1e-60, 1e60


@dataclass(frozen=True)
class VarianceMap:
    """The map q ↦ gain² E[f(z)²] + bias_variance, for weights of variance gain² / n_in."""

    activation: ActivationLike
    gain: float
    bias_variance: float = 0.0

    def __post_init__(self) -> None:
        get_activation(self.activation)  # refuses an unknown name now, not at the first call
        if not 0 < self.gain < math.inf:
            raise ValueError(f"The gain must be a positive number, not {self.gain!r}.")
        if not 0 <= self.bias_variance < math.inf:
            raise ValueError(f"The bias variance must be 0 or more, not {self.bias_variance!r}.")

    def __call__(self, q: ArrayLike) -> Any:
        """The next layer's variance, for one q or an array of them."""
        passed_on = moments.second_moment(self.activation, _spread(q))
        return self.gain**2 * passed_on + self.bias_variance

    def orbit(self, start: float, layers: int) -> Array:
        """`start`, then the variance after each of `layers` more layers.

        A variance that the map takes below 1e-60 or above 1e60 is given as 0 or infinity.
        """
        if layers < 0:
            raise ValueError(f"The number of layers must be 0 or more, not {layers}.")
        variances = [float(start)]
        for remaining in range(layers, 0, -1):
            q = self(variances[-1])
            if not _SMALLEST <= q <= _LARGEST:
                return np.array(variances + [0.0 if q < _SMALLEST else math.inf] * remaining)
            variances.append(q)
        return np.array(variances)

    def fixed_points(self, low: float = 1e-3, high: float = 1e3) -> list[float]:
        """Each q from `low` to `high` at which the map crosses the diagonal.

        A map that runs along the diagonal, as a ReLU's does at gain √2, never crosses it.
        """
        grid = np.geomspace(low, high, 121)
        excess = self(grid) / grid - 1
        clear = np.abs(excess) > 1e-9
        grid, above = grid[clear], excess[clear] > 0
        return [
            float(brentq(lambda q: self(q) / q - 1, grid[i], grid[i + 1], xtol=1e-14 * low))
            for i in np.flatnonzero(np.diff(above))
        ]

    def chi_1(self, q: ArrayLike) -> Any:
        """χ₁ = gain² E[f'(z)²]: what a layer does to a tiny squared distance between two inputs."""
        return self.gain**2 * moments.squared_derivative(self.activation, _spread(q))


def edge_of_chaos(activation: ActivationLike, q: ArrayLike) -> tuple[Any, Any]:
    """The gain and bias variance that make q a fixed point with χ₁ = 1.

    A negative bias variance means that no network has its edge at that q.
    """
    gain_squared = 1 / moments.squared_derivative(activation, _spread(q))
    passed_on = moments.second_moment(activation, _spread(q))
    return np.sqrt(gain_squared), np.asarray(q) - gain_squared * passed_on


def _spread(q: ArrayLike) -> Array:
    variances = np.asarray(q, dtype=float)
    outside = variances[~((variances >= _SMALLEST) & (variances <= _LARGEST))]
    if outside.size:
        raise ValueError(f"A variance must lie between 1e-60 and 1e60, not {outside[0]:g}.")
    return np.asarray(np.sqrt(variances))
