"""How far one network strays from the mean: the law of M_ℓ / M_0 under He weights.

M_ℓ is the mean square of layer ℓ's output for one input. Widths are n_0, …, n_L throughout;
n_0 makes no difference to the law.
"""

import math
from collections.abc import Sequence

import numpy as np

from initlab.numerics.schemes import check_count, check_widths, layer_variances
from initlab.numerics.simulation import Array, Distribution, Seed, draw_weights, forward_pass

__all__ = ["measure_ratios", "ratio_variance", "reciprocal_sum", "sample_ratios", "typical_ratio"]

# The variance of 2 relu(x)² for a standard Gaussian x.
_UNIT_VARIANCE = 5


def reciprocal_sum(widths: Sequence[int]) -> float:
    """Return τ = Σ 1/n_ℓ over ℓ = 1…L: depth over width, when the widths are equal."""
    check_widths(widths)
    return math.fsum(1 / width for width in widths[1:])


def ratio_variance(widths: Sequence[int]) -> float:
    """Return the exact variance of M_L / M_0 for Gaussian weights. Its mean is 1."""
    check_widths(widths)
    return math.prod(1 + _UNIT_VARIANCE / width for width in widths[1:]) - 1


def typical_ratio(widths: Sequence[int]) -> float:
    """Return exp(−5τ/2), which is near the median of M_L / M_0 if no layer is very narrow."""
    return math.exp(-_UNIT_VARIANCE / 2 * reciprocal_sum(widths))


def sample_ratios(widths: Sequence[int], *, networks: int, seed: Seed) -> Array:
    """Draw M_ℓ / M_0 from its exact law, without drawing any weights.

    The result has a row for each network and a column for each layer.
    """
    check_widths(widths)
    check_count("number of networks", networks)
    rng = np.random.default_rng(seed)
    units = np.array(widths[1:])
    active = rng.binomial(units, 0.5, (networks, len(units)))
    # The squares of k standard Gaussians add up to a gamma variable, which is 0 when k is 0.
    return np.cumprod(2 * rng.gamma(active / 2, 2) / units, axis=1)


def measure_ratios(
    widths: Sequence[int],
    *,
    networks: int,
    seed: Seed,
    distribution: Distribution = "gaussian",
    linear: bool = False,
) -> Array:
    """Measure M_ℓ / M_0 in real networks: a row for each network, a column for each layer.

    A `linear` stack has no ReLUs, and LeCun's variance to match, so its mean is 1 too.
    """
    check_count("number of networks", networks)
    variances = layer_variances("lecun" if linear else "he", widths)
    rng = np.random.default_rng(seed)
    # These weights favour no direction, so any input of mean square 1 stands for them all.
    one_input = np.ones((1, widths[0]))

    def activation(z: Array) -> Array:
        return z if linear else np.maximum(z, 0)

    rows = []
    for _ in range(networks):
        weights = draw_weights(widths, variances, seed=rng, distribution=distribution)
        outputs = map(activation, forward_pass(weights, one_input, activation))
        rows.append([np.vdot(output, output) / output.size for output in outputs])
    return np.array(rows)
