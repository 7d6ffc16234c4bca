"""The named rules that choose a layer's weight variance from its fan-in and fan-out."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from numbers import Integral
from types import MappingProxyType

__all__ = ["SCHEMES", "layer_variances", "weight_variance"]

_RULES: Mapping[str, Callable[[int, int], float]] = MappingProxyType(
    {
        "he": lambda fan_in, fan_out: 2 / fan_in,
        "xavier": lambda fan_in, fan_out: 2 / (fan_in + fan_out),
        "lecun": lambda fan_in, fan_out: 1 / fan_in,
        # torch.nn.Linear draws uniformly between ±1/√fan_in.
        "pytorch": lambda fan_in, fan_out: 1 / (3 * fan_in),
    }
)
SCHEMES = tuple(_RULES)


def weight_variance(scheme: str, fan_in: int, fan_out: int, *, gain: float = 1.0) -> float:
    """Return the variance of one layer's weights under a scheme in `SCHEMES`.

    `gain` multiplies the weights, so "lecun" with gain g has variance g² / fan_in.
    """
    if scheme not in SCHEMES:
        raise ValueError(f"Unknown scheme {scheme!r}. Choose from: {', '.join(SCHEMES)}.")
    check_widths([fan_in, fan_out])
    check_scale("gain", gain)
    return gain**2 * _RULES[scheme](int(fan_in), int(fan_out))


def layer_variances(scheme: str, widths: Sequence[int], *, gain: float = 1.0) -> list[float]:
    """Return the weight variance of each layer of a stack with widths n_0, …, n_L."""
    check_widths(widths)
    return [weight_variance(scheme, *fans, gain=gain) for fans in pairwise(widths)]


def check_scale(name: str, value: float) -> None:
    """Refuse a value that cannot be a spread, a variance or a gain."""
    if not 0 <= value < math.inf:
        raise ValueError(f"The {name} must be finite and not negative, but it is {value}.")


def check_count(name: str, value: int) -> None:
    """Refuse a value that cannot count units, inputs or networks."""
    if not isinstance(value, Integral) or value < 1:
        raise ValueError(f"The {name} must be a positive whole number, but it is {value!r}.")


def check_widths(widths: Sequence[int]) -> None:
    """Refuse widths that describe no stack."""
    if len(widths) < 2:
        raise ValueError("A stack needs at least two widths: its input's and one layer's.")
    for width in widths:
        check_count("width of a layer", width)


def check_stack(widths: Sequence[int], weight_variances: Sequence[float]) -> None:
    """Refuse widths and weight variances that do not describe the same stack."""
    check_widths(widths)
    if len(weight_variances) != len(widths) - 1:
        raise ValueError(
            f"Give one weight variance for each layer: {len(widths)} widths need "
            f"{len(widths) - 1}, not {len(weight_variances)}."
        )
    for variance in weight_variances:
        check_scale("weight variance", variance)
