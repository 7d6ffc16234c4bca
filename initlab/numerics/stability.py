"""Whether an activation holds a signal steady across depth. The criteria are AnyInit's."""

import math
import operator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.optimize import brentq

from initlab.numerics.activations import Activation, ActivationLike, gated_unit, get_activation
from initlab.numerics.moments import log_slope, second_moment
from initlab.numerics.operating_point import OperatingPoint, find_operating_point

__all__ = ["ActivationProfile", "Verdict", "activation_profile"]

Verdict = Literal["infeasible", "contractive", "marginal", "unstable", "expansive"]

MARGINAL_BAND = (0.98, 1.02)
TOLERATED_GROWTH = 10.0

_SHAPE_INPUTS = np.outer([-1, 1], np.geomspace(1e-3, 1e3, 40))


@dataclass(frozen=True)
class ActivationProfile:
    """How an activation treats a small relative error in the variance.

    When `feasible` is false no σ gives E[f²] = 1. Then `sigma_star` is the substitute point,
    where the output's variance is half its limit, and `chi` is that variance's log-slope.
    """

    name: str
    chi: float
    sigma_star: float
    feasible: bool
    degree: float | None  # p, if f(cz) = cᵖ f(z) for every c > 0
    depth: int | None

    @property
    def max_depth(self) -> float | None:
        """The most layers within tenfold growth: an int, `math.inf`, or None if infeasible."""
        if not self.feasible:
            return None
        if self.chi <= MARGINAL_BAND[1]:
            return math.inf
        return math.floor(math.log(TOLERATED_GROWTH, self.chi))

    @property
    def verdict(self) -> Verdict:
        if self.max_depth is None:
            return "infeasible"
        if self.max_depth == math.inf:
            return "contractive" if self.chi < MARGINAL_BAND[0] else "marginal"
        return "unstable" if (self.depth or 0) > self.max_depth else "expansive"

    @property
    def growth(self) -> float | None:
        """χ to the power of the depth; None without a depth, or if infeasible."""
        if self.depth is None or not self.feasible:
            return None
        try:
            return self.chi**self.depth
        except OverflowError:
            return math.inf if self.chi > 1 else float(self.chi == 1)


def activation_profile(
    name_or_function: ActivationLike, depth: int | None = None
) -> ActivationProfile:
    """Judge an activation or a gated unit, alone or in a stack of `depth` layers.

    Raises `ActivationError`, with the reason, if the name is unknown or there is no answer.
    """
    if depth is not None:
        if isinstance(depth, bool) or not isinstance(depth, int | np.integer) or depth < 1:
            raise ValueError(f"depth must be a whole number of layers, 1 or more, not {depth!r}.")
        depth = operator.index(depth)
    if gated := gated_unit(name_or_function):
        return _gated_profile(*gated, depth)
    activation = get_activation(name_or_function)
    point = find_operating_point(activation)
    degree = _degree(activation, point) if point.feasible else None
    chi = point.chi if degree is None else degree
    return ActivationProfile(activation.name, chi, point.sigma, point.feasible, degree, depth)


def _gated_profile(name: str, gate: str, depth: int | None) -> ActivationProfile:
    """For independent z and u of variance q, E[(f(z) u)²] = q E[f(z)²], so the log-slopes add."""
    sigma = float(brentq(lambda s: s**2 * second_moment(gate, s) - 1, 1, 2, xtol=1e-14))
    degree = 2.0 if gate == "relu" else None
    return ActivationProfile(name, degree or 1 + log_slope(gate, sigma), sigma, True, degree, depth)


def _degree(activation: Activation, point: OperatingPoint) -> float | None:
    """A homogeneous activation's degree is its χ, which is then known free of rounding."""
    z = point.sigma * _SHAPE_INPUTS
    with np.errstate(all="ignore"):
        plain, doubled = activation([z, 2 * z])
        for degree in (round(point.chi, 6), point.chi):
            expected = np.exp2(degree) * plain
            if ((doubled == expected) | (abs(doubled / expected - 1) <= 1e-9)).all():
                return degree
    return None
