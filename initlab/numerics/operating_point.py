"""Find the spread at which an activation is judged, or say why there is none."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from initlab.errors import ActivationError
from initlab.numerics.activations import Activation
from initlab.numerics.quadrature import ACCURACY, Estimate, Integrand, Mesh

__all__: list[str] = []

# Where σ is sought. The named activations are known to need no more than a few spreads.
_SIGMAS_FOR_NAMES = (0.25, 1.0, 4.0, 16.0)
_SIGMAS_FOR_FUNCTIONS = tuple(2 ** (quarter / 4) for quarter in range(-160, 161))
_TOWARDS_THE_ENDS = np.geomspace(1e-12, 1e14, 700)


class OperatingPoint(NamedTuple):
    sigma: float
    chi: float
    feasible: bool


def find_operating_point(activation: Activation) -> OperatingPoint:
    """σ* and χ; or, when E[f²] stays below 1, the same where Var[f] is half its limit."""
    integrand = Integrand.of(activation).combed(1.0)
    point = _locate(integrand)
    if integrand.named or 0.5 <= point.sigma <= 4:
        return point
    return _locate(integrand.combed(point.sigma))


def _locate(integrand: Integrand) -> OperatingPoint:
    name = integrand.activation.name
    survey = _Survey.of(integrand, target=1.0, about_mean=False)
    if crossings := survey.crossings():
        return OperatingPoint(*_only(crossings, f"The second moment of {name} equals 1"), True)
    if -1 in survey.sides:
        return _substitute_point(integrand, survey)
    raise _refusal(
        integrand,
        f"The second moment of {name} is above 1 for every σ {survey.span}, so there is no σ*."
        if 1 in survey.sides
        else f"The second moment of {name} is 1 whatever σ is, so no one σ* stands out.",
    )


def _substitute_point(integrand: Integrand, moments: "_Survey") -> OperatingPoint:
    name = integrand.activation.name
    below = f"The second moment of {name} stays below 1 for every σ {moments.span}"
    limits = _limits_from_ends(integrand) or _limits_from_averages(integrand, moments)
    if limits is None:
        raise _refusal(integrand, f"{below}, yet it does not level off: σ* may lie further out.")
    mean, variance = limits
    if variance + mean**2 > 1 + 1e-12:
        raise _refusal(integrand, f"{below}, or too close to 1 to tell where it crosses.")
    below += ", so it is infeasible, and there is no substitute point"
    if variance <= 1e-18 * moments.largest:
        raise _refusal(integrand, f"{below}: its variance falls to 0 as σ grows.")
    crossings = _Survey.of(integrand.less(mean), variance / 2, about_mean=True).crossings()
    if not crossings:
        raise _refusal(integrand, f"{below}: its variance is never half its limit.")
    return OperatingPoint(*_only(crossings, f"The variance of {name} is half its limit"), False)


def _only(crossings: list[tuple[float, float]], claim: str) -> tuple[float, float]:
    if len(crossings) > 1:
        sigmas = " and ".join(f"{sigma:.6g}" for sigma, _ in crossings)
        raise ActivationError(f"{claim} at more than one σ ({sigmas}), so σ* is ambiguous.")
    return crossings[0]


def _refusal(integrand: Integrand, reason: str) -> ActivationError:
    """The error for `reason`, unless a plainer fault lies behind it."""
    activation = integrand.activation
    mesh = Mesh.near(integrand, 1.0, scale=1.0)
    mesh.require_accuracy(1.0)
    z = np.append(mesh.panels.z, integrand.within_reach(np.geomspace(1, 1e14, 200)))
    values = activation([z, -z])
    if not np.ptp(values):
        reason = f"{activation.name} is constant ({values[0, 0]:g}), so it passes on no signal."
    return ActivationError(reason)


def _limits_from_ends(integrand: Integrand) -> tuple[float, float] | None:
    """The mean and variance of f(z) as σ grows, if f levels off on both sides."""
    z = integrand.within_reach(_TOWARDS_THE_ENDS)
    values = integrand.activation([z, -z])
    window = 16  # samples: a factor of four in z
    for end in range(len(z), window, -1):
        ends = values[:, end - 1 : end]
        tolerance = 1e-9 * np.ptp(values[:, :end])
        if np.abs(values[:, end - window : end] - ends).max() <= tolerance:
            # Further out, a formula such as |z + 1| - |z - 1| drowns in its own rounding.
            if (np.abs(values[:, end:] - ends) > tolerance + 1e-15 * z[end:]).any():
                return None
            return float(ends.mean()), float(ends.var())
    return None


def _limits_from_averages(integrand: Integrand, moments: "_Survey") -> tuple[float, float] | None:
    """The same for a function, such as sin, whose averages settle although it does not."""
    sigma = moments.furthest_resolved
    if sigma is None:
        return None
    mesh = Mesh.near(integrand, sigma)
    variance = mesh.variance(sigma)
    doubt = abs(variance.slope) + variance.error + variance.missing
    return (mesh.mean(sigma), variance.value) if doubt < ACCURACY / 5 * variance.value else None


@dataclass(frozen=True)
class _Survey:
    """E[f²], or Var[f], followed across every σ to see where it meets its target."""

    mesh: Mesh
    target: float
    about_mean: bool
    estimates: dict[float, Estimate]  # by σ, ascending

    @classmethod
    def of(cls, integrand: Integrand, target: float, about_mean: bool) -> "_Survey":
        sigmas = _SIGMAS_FOR_NAMES if integrand.named else _SIGMAS_FOR_FUNCTIONS
        mesh = Mesh.across(integrand, np.array(sigmas), target)
        statistic = mesh.variance if about_mean else mesh.second_moment
        estimates = dict(zip(sigmas, mesh.estimates(sigmas, about_mean), strict=True))
        # A peak or a dip may cross the target and come back between two neighbouring spreads.
        for (left, before), (right, after) in pairwise(list(estimates.items())):
            gap = abs(before.value - target)
            near = max(before.error, 1e-9 * target) < gap < abs(before.slope) + abs(after.slope)
            if near and before.slope * after.slope < 0:
                turn = _root(lambda sigma: statistic(sigma).slope, left, right)
                estimates[turn] = statistic(turn)
        return cls(mesh, target, about_mean, dict(sorted(estimates.items())))

    @property
    def span(self) -> str:
        return f"from {min(self.estimates):.1e} to {max(self.estimates):.1e}"

    @property
    def largest(self) -> float:
        return max(estimate.value for estimate in self.estimates.values())

    @property
    def furthest_resolved(self) -> float | None:
        resolved = (
            sigma
            for sigma, estimate in self.estimates.items()
            if estimate.error + estimate.missing < 1e-3 * estimate.value
        )
        return max(resolved, default=None)

    @property
    def sides(self) -> list[int]:
        """For each σ: 1 above the target, -1 below it, 0 too close to call."""
        sides = []
        for value, _, error, missing in self.estimates.values():
            doubt = error + 1e-10 * self.target
            above, below = value - doubt > self.target, value + doubt + missing < self.target
            sides.append(above - below)
        return sides

    def crossings(self) -> list[tuple[float, float]]:
        """Each σ at which the statistic passes its target, with the log-slope there."""
        decided = [pair for pair in zip(self.estimates, self.sides, strict=True) if pair[1]]
        return [
            self._polish(self._guess(left, right))
            for (left, before), (right, after) in pairwise(decided)
            if before != after
        ]

    def _guess(self, left: float, right: float) -> float:
        """The crossing on the survey's mesh. On logarithmic axes the curve is nearly straight."""

        def log_ratio(log_sigma: float) -> float:
            value = self.mesh.value(math.exp(log_sigma), self.about_mean)
            return math.log(max(value / self.target, 1e-300))

        return math.exp(brentq(log_ratio, math.log(left), math.log(right), xtol=1e-10))

    def _polish(self, guess: float) -> tuple[float, float]:
        integrand = self.mesh.integrand
        mesh = self.mesh if integrand.named else Mesh.near(integrand, guess, self.target)
        excess = cache(lambda sigma: mesh.value(sigma, self.about_mean) - self.target)
        for reach in (1 + 1e-9, 1.0001, 1.02, 1.2):
            if excess(guess / reach) * excess(guess * reach) < 0:
                sigma = _root(excess, guess / reach, guess * reach)
                moment = mesh.require_accuracy(sigma)
                value, slope, error, missing = mesh.variance(sigma) if self.about_mean else moment
                if error + missing <= ACCURACY * abs(slope):
                    return sigma, slope / value
                break
        mesh.require_accuracy(guess)
        raise ActivationError(
            f"The output of {integrand.activation.name} changes so little with σ near "
            f"{guess:.3g} that σ* cannot be found to {ACCURACY:g}."
        )


def _root(function: Callable[[float], float], left: float, right: float) -> float:
    return float(brentq(function, left, right, xtol=math.ulp(left), maxiter=500))
