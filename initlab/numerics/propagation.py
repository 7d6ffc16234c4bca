"""What theory predicts for a fully connected stack with zero biases, forward and backward.

An activation enters only through its moment maps, which take q = Var(z) to a Gaussian average.
The predictions are exact means for a ReLU, and limits of great width for other activations.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from initlab.numerics.schemes import check_scale, check_stack

__all__ = ["backward_variances", "forward_variances"]

MomentMap = Callable[[float], float]


def _relu_moment(variance: float) -> float:
    return variance / 2


def _relu_slope_moment(variance: float) -> float:
    return 1 / 2


def forward_variances(
    widths: Sequence[int],
    weight_variances: Sequence[float],
    *,
    input_mean_square: float = 1.0,
    moment: MomentMap = _relu_moment,
) -> NDArray[np.float64]:
    """Return Var(z_ℓ) for ℓ = 1…L. `moment` takes q to E[f(z)²]; the default is a ReLU's."""
    check_stack(widths, weight_variances)
    check_scale("input's mean square", input_mean_square)
    factors = np.multiply(widths[:-1], weight_variances, dtype=np.float64)
    variances = np.empty_like(factors)
    for layer, factor in enumerate(factors):
        arriving = moment(float(variances[layer - 1])) if layer else input_mean_square
        variances[layer] = factor * arriving
    return variances


def backward_variances(
    widths: Sequence[int],
    weight_variances: Sequence[float],
    *,
    output_mean_square: float = 1.0,
    input_mean_square: float = 1.0,
    moment: MomentMap = _relu_moment,
    slope_moment: MomentMap = _relu_slope_moment,
) -> NDArray[np.float64]:
    """Return Var(δ_ℓ) for ℓ = 1…L, where δ_ℓ is the gradient at z_ℓ.

    `output_mean_square` belongs to the gradient that arrives at a_L. `slope_moment` takes q to
    E[f′(z)²], and is read at the variances of the forward pass. The defaults are a ReLU's.
    """
    check_scale("output gradient's mean square", output_mean_square)
    forward = forward_variances(
        widths, weight_variances, input_mean_square=input_mean_square, moment=moment
    )
    through_activation = np.array([slope_moment(float(variance)) for variance in forward])
    through_weights = np.multiply(widths[1:], weight_variances, dtype=np.float64)
    # δ_ℓ has come through its own layer's activation and the weights of the layer above.
    steps = through_activation * np.append(through_weights[1:], output_mean_square)
    return np.cumprod(steps[::-1], dtype=np.float64)[::-1]
