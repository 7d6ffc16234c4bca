"""Gaussian integrals of an activation that may have kinks and jumps anywhere.

The activation is sampled once, on panels that are split until a polynomial fits each. Only the
Gaussian weight depends on σ, so one set of samples serves a whole search for σ. The rule is
Clenshaw and Curtis's: its nodes include a panel's ends, so no jump can hide beside an edge.
Panels cover z > 0, and each holds f(z) and f(-z) together.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from initlab.errors import ActivationError
from initlab.numerics.activations import Activation
from initlab.numerics.elementwise import Array, describe_call

__all__: list[str] = []

ACCURACY = 1e-6  # promised for a user's function

_DEGREE = 16
_NODES = chebyshev.chebpts2(_DEGREE + 1)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_NODES, _DEGREE))
_WEIGHTS = chebyshev.chebval(1.0, chebyshev.chebint(_TO_COEFFICIENTS, lbnd=-1)) / 2
_TO_SLOPES = 2 * chebyshev.chebval(_NODES, chebyshev.chebder(_TO_COEFFICIENTS))
_TO_HIGHEST_TERMS = _TO_COEFFICIENTS[-4:]
_STEPS = (_NODES[:, None] + 1) / 2  # from a panel's left edge, in widths
_SIGNS = np.array([1.0, -1.0])[:, None, None]

_FURTHEST = 37.0  # in spreads; past it the Gaussian density underflows
_FLAT = 1e-6  # in spreads; short of it the density equals its peak, to twelve digits
_EDGES = np.append(np.arange(0.5, 5, 0.5), np.arange(5, _FURTHEST + 1))  # in spreads
_ROOT_TWO_PI = math.sqrt(2 * math.pi)
_NEGLIGIBLE = 1e-280
_LARGEST_VALUE = 1e140  # leaves room to square and to sum
_MOST_PANELS = 200_000
_MOST_SURVEY_PANELS = 3000
# Long jobs go in batches that fit the processor's cache.
_PANELS_AT_ONCE, _SPREADS_AT_ONCE = 500, 8
# Keeps nodes off round numbers, where formulas such as (z - 1) / |z - 1| have no value.
_OFF_ROUND = 0.9876543211234
_COMB = 2 * _OFF_ROUND * np.expm1(np.arange(1, 24_000) / 8192)  # panel edges, in spreads


class Estimate(NamedTuple):
    """A Gaussian average, its slope by log Var(z), and how far it may be out."""

    value: float
    slope: float
    error: float  # from the panels
    missing: float  # from inputs that no panel covers


@dataclass(frozen=True)
class Integrand:
    """An activation, less `centre`, with what is known of where to sample it."""

    activation: Activation
    centre: float = 0.0
    inner: float = 0.0  # it has usable values for inner ≤ |z| ≤ outer
    outer: float = math.inf
    landmarks: tuple[float, ...] = ()  # edges of the stretches found rough, the roughest first

    @classmethod
    def of(cls, activation: Activation) -> Self:
        """Find where a user's formula holds: many overflow far out, or are 0/0 near zero."""
        if activation.user_function is None:
            return cls(activation)
        z = _OFF_ROUND * np.geomspace(1e-33, 1e15, 4000)
        usable = np.abs(activation([z, -z])).max(axis=0) < _LARGEST_VALUE
        if usable.sum() < 2:
            raise cls(activation).no_value(np.array([1.0, *z]))
        first = int(usable.argmax())
        end = first + int(np.append(usable[first:], False).argmin())
        if end - first < 2:
            raise cls(activation).no_value(z[end:])
        return cls(
            activation,
            inner=z[first] if first else 0.0,
            outer=z[end - 1] if end < len(z) else math.inf,
        )

    @property
    def named(self) -> bool:
        """Named activations are known to hide nothing, so they need fewer samples."""
        return self.activation.user_function is None

    def towards_zero(self, start: float, octaves: int) -> Array:
        """Panel edges below `start`, down to that many halvings of it."""
        return start * 2.0 ** np.arange(-octaves, 0, octaves if self.named else 1)

    def less(self, centre: float) -> Self:
        return replace(self, centre=centre)

    def combed(self, sigma: float) -> Self:
        """Search a user's function for narrow features that wide panels would step over."""
        if self.named:
            return self
        edges = self.within_reach(sigma * _COMB)
        batches = (
            edges[i : i + _PANELS_AT_ONCE + 1] for i in range(0, len(edges) - 1, _PANELS_AT_ONCE)
        )
        errors = np.concatenate([self._roughness(batch) for batch in batches])
        rough = np.flatnonzero(errors)
        rough = rough[np.argsort(-errors[rough])]
        found = np.column_stack([edges[rough], edges[rough + 1]]).ravel()
        return replace(self, landmarks=(*found.tolist(), *self.landmarks))

    def _roughness(self, edges: Array) -> Array:
        """Each panel's error, or 0 where a polynomial fits."""
        width = np.diff(edges)
        _, _, squares, misfit = self.fit(edges[:-1], width)
        return np.where(misfit > 1e-10 * (_WEIGHTS @ squares).sum(axis=0), width * misfit, 0.0)

    def fit(self, left: Array, width: Array) -> tuple[Array, Array, Array, Array]:
        """The nodes z, f(±z), their squares, and how badly a polynomial fits each panel.

        Panels lie along the last axis, since NumPy is slow along a short one.
        """
        z = left + width * _STEPS
        values = self.activation(z * _SIGNS)
        if self.centre:
            values = values - self.centre
        size = np.abs(values).max(axis=1)
        if not size.max() < _LARGEST_VALUE:
            raise self.no_value(z.T.ravel())
        squares = values**2
        misfit = np.abs(_TO_HIGHEST_TERMS @ squares).sum(axis=1)
        misfit += np.abs(_TO_HIGHEST_TERMS @ values).sum(axis=1) * size
        return z, values, squares, misfit[0] + misfit[1]

    def within_reach(self, edges: Array) -> Array:
        reachable = np.unique(edges.clip(self.inner, self.outer))
        if len(reachable) < 2:
            raise self.no_value(edges)
        return reachable

    def no_value(self, z: Array) -> ActivationError:
        """The error for the first of ±z at which the activation is unusable."""
        inputs = np.column_stack([z, -z]).ravel()
        values = np.abs(self.activation(inputs))
        worst = int((values < _LARGEST_VALUE).argmin())
        call = describe_call(self.activation.user_function or self.activation, float(inputs[worst]))
        consequence = (
            "it overflows, or grows too fast for its second moment to be finite"
            if values[worst] >= _LARGEST_VALUE or "OverflowError" in call
            else "a Gaussian input needs a value there"
        )
        return ActivationError(f"{self.activation.name} {call}: {consequence}.")


class _Panels(NamedTuple):
    """In ascending order."""

    left: Array
    right: Array
    error: Array
    z: Array  # this and the rest have a row for each panel and a column for each node
    sums: Array  # f(z) + f(-z), times the node's weight
    squares: Array  # f(z)² + f(-z)², likewise

    @classmethod
    def sample(cls, integrand: Integrand, left: Array, right: Array) -> Self:
        width = right - left
        z, values, squares, misfit = integrand.fit(left, width)
        weights = width[:, None] * _WEIGHTS
        sums, squares = (weights * (plus + minus).T for plus, minus in (values, squares))
        return cls(left, right, width * misfit, z.T.copy(), sums, squares)

    def split(self, integrand: Integrand, chosen: NDArray[np.intp]) -> "_Panels":
        edges = np.linspace(self.left[chosen], self.right[chosen], 5)
        quarters = self.sample(integrand, edges[:-1].ravel(), edges[1:].ravel())
        order = np.argsort(np.append(self.left, quarters.left))
        order = order[~np.isin(order, chosen)]
        return _Panels(*(np.concatenate(pair)[order] for pair in zip(self, quarters, strict=True)))


def _bell(x_squared: Array) -> Array:
    """The Gaussian density at x spreads, as a share of its peak."""
    within = x_squared < (_FURTHEST + 0.5) ** 2
    return np.exp(-0.5 * x_squared, out=np.zeros(x_squared.shape), where=within)


def _density(z: Array, sigma: float | Array) -> Array:
    return _bell((z / sigma) ** 2) / (sigma * _ROOT_TWO_PI)


@dataclass(frozen=True)
class Mesh:
    """Samples of an integrand. Errors well below `scale` are not worth refining."""

    integrand: Integrand
    panels: _Panels
    scale: float

    @classmethod
    def near(cls, integrand: Integrand, sigma: float, scale: float = 0.0) -> Self:
        """A mesh that is as exact as it can be for spreads close to sigma."""
        spreads = np.concatenate([integrand.towards_zero(_EDGES[0], 64), _EDGES])
        edges = np.append(sigma * _OFF_ROUND * spreads, integrand.landmarks)
        return cls._refined(integrand, edges, np.array([sigma]), scale, 1e-11, _MOST_PANELS)

    @classmethod
    def across(cls, integrand: Integrand, sigmas: Array, scale: float) -> Self:
        """A mesh that serves all of an ascending range of spreads.

        It is rough, except for a named activation, which is smooth enough to be exact throughout.
        """
        low, high = math.log2(sigmas[0]), math.log2(sigmas[-1] * _FURTHEST)
        octaves, tolerance = (64, 1e-11) if integrand.named else (44, 1e-5)
        inputs = [integrand.towards_zero(sigmas[0], octaves), 2 ** np.arange(low, high, 0.5)]
        edges = np.append(_OFF_ROUND * np.concatenate(inputs), integrand.landmarks[:600])
        return cls._refined(integrand, edges, sigmas, scale, tolerance, _MOST_SURVEY_PANELS)

    @classmethod
    def _refined(
        cls,
        integrand: Integrand,
        edges: Array,
        sigmas: Array,
        scale: float,
        tolerance: float,
        most_panels: int,
    ) -> Self:
        edges = integrand.within_reach(edges)
        panels = _Panels.sample(integrand, edges[:-1], edges[1:])
        column = sigmas[:, None]
        while (count := len(panels.left)) < most_panels:
            if count > _MOST_PANELS // 5:  # so rough that only the promise is worth chasing
                tolerance = ACCURACY / 10
            density = _density(np.concatenate([panels.left, panels.right[-1:]]), column)
            level = density[:, 1:] @ panels.squares.sum(axis=1)
            allowed = tolerance * np.maximum(level, max(scale, _NEGLIGIBLE))
            coarse = density[:, :-1] @ panels.error > allowed
            if not coarse.any():
                break
            share = density[coarse, :-1] * panels.error / allowed[coarse, None]
            share[:, panels.right - panels.left < 1e-14 * panels.right] = 0.0
            guilty = np.flatnonzero(share.max(axis=0) > 1 / count)
            if not guilty.size:
                break
            # Small spreads go first: at large ones a periodic function can never be resolved.
            urgency = (share[:, guilty] / column[coarse]).max(axis=0)
            panels = panels.split(integrand, guilty[np.argsort(-urgency)[: most_panels // 30]])
        return cls(integrand, panels, scale)

    def mean(self, sigma: float) -> float:
        return float(np.vdot(self.panels.sums, _density(self.panels.z, sigma)))

    def second_moment(self, sigma: float) -> Estimate:
        return self.estimates([sigma], about_mean=False)[0]

    def variance(self, sigma: float) -> Estimate:
        return self.estimates([sigma], about_mean=True)[0]

    def value(self, sigma: float, about_mean: bool) -> float:
        """An estimate's value alone, which is much quicker, for a search."""
        bell, area = _bell((self.panels.z / sigma) ** 2), sigma * _ROOT_TWO_PI
        mean = np.vdot(self.panels.sums, bell) / area if about_mean else 0.0
        return float(np.vdot(self.panels.squares, bell) / area - mean**2)

    def estimates(self, sigmas: Sequence[float], about_mean: bool) -> list[Estimate]:
        """The second moment, or the variance, at each of some ascending spreads."""
        batches = (
            sigmas[i : i + _SPREADS_AT_ONCE] for i in range(0, len(sigmas), _SPREADS_AT_ONCE)
        )
        return [found for batch in batches for found in self._batch(np.array(batch), about_mean)]

    def _batch(self, sigmas: Array, about_mean: bool) -> Iterator[Estimate]:
        panels = self.panels
        start = panels.right.searchsorted(_FLAT * sigmas[0])
        used = slice(start, panels.left.searchsorted(_FURTHEST * sigmas[-1]))
        x_squared = (panels.z[used].ravel() / sigmas[:, None]) ** 2
        bell, area = _bell(x_squared), sigmas * _ROOT_TWO_PI
        tails = bell * x_squared

        def average(terms: Array) -> tuple[Array, Array]:
            total = terms[:start].sum() + bell @ terms[used].ravel()
            # The density's log-slope by Var(z) is (x² - 1)/2, so f needs no derivative.
            return total / area, (tails @ terms[used].ravel() - total) / (2 * area)

        value, slope = average(panels.squares)
        if about_mean:
            mean, mean_slope = average(panels.sums)
            value, slope = value - mean**2, slope - 2 * mean * mean_slope
        error = (panels.error[:start].sum() + bell[:, :: len(_NODES)] @ panels.error[used]) / area
        missing = (sum(self._uncovered(sigma)) for sigma in sigmas.tolist())
        return map(Estimate, value.tolist(), slope.tolist(), error.tolist(), missing)

    def _uncovered(self, sigma: float) -> tuple[float, float]:
        """Generous guesses at what lies nearer to zero than the panels, and beyond them."""
        (start, first), (end, last) = self._ends
        return 10 * start / sigma * first, math.exp(-0.5 * (end / sigma) ** 2) * last

    @cached_property
    def _ends(self) -> list[tuple[float, float]]:
        """The first and last nodes, each with f(z)² + f(-z)² there, or `scale` if that is more."""
        left, right, _, z, _, squares = self.panels
        heights = {i: squares[i, i] / (right[i] - left[i]) / _WEIGHTS[i] for i in (0, -1)}
        return [(float(z[i, i]), max(float(height), self.scale)) for i, height in heights.items()]

    def squared_derivative(self, sigma: float) -> float:
        """E[f'(z)²], from the slopes of the panels' polynomials."""
        panels, activation = self.panels, self.integrand.activation
        width = panels.right - panels.left
        values = activation([panels.z, -panels.z])
        rises = (values - values[..., :1]) @ _TO_SLOPES
        parts = (rises**2).sum(axis=0) * _density(panels.z, sigma) @ _WEIGHTS / width
        level = self.second_moment(sigma).value
        jumps_at_zero = np.ptp(values[:, 0, 0]) > ACCURACY * math.sqrt(level)
        if jumps_at_zero or parts[width < 1e-7 * sigma].sum() > 1e-4 * parts.sum():
            raise ActivationError(f"{activation.name} jumps, so its derivative has no mean square.")
        return float(parts.sum())

    def require_accuracy(self, sigma: float) -> Estimate:
        """The second moment, or an error that says why averages at sigma cannot be trusted."""
        panels, integrand = self.panels, self.integrand
        name = integrand.activation.name
        estimate = self.second_moment(sigma)
        level = max(estimate.value, self.scale, _NEGLIGIBLE)
        inner, outer = self._uncovered(sigma)
        if outer > 1e-11 * level:
            if panels.right[-1] < integrand.outer:
                raise ActivationError(f"{name} grows too fast to integrate at σ = {sigma:.6g}.")
            raise integrand.no_value(integrand.outer * np.geomspace(1, 1.1, 500))
        if inner > ACCURACY / 2 * level:
            if panels.left[0] > integrand.inner:
                raise ActivationError(f"{name} blows up near z = 0, too fast to integrate.")
            raise integrand.no_value(integrand.inner * np.geomspace(1, 0.9, 500))
        if estimate.error > ACCURACY / 2 * level:
            worst = panels.left[np.argmax(panels.error * _density(panels.left, sigma))]
            raise ActivationError(
                f"{name} cannot be integrated to {ACCURACY:g} at σ = {sigma:.6g}: near |z| = "
                f"{worst:.6g} it blows up, or has too many jumps or wiggles to follow."
            )
        return estimate
