"""Turn whatever function a user wrote into one that maps an array of floats to another."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from initlab.errors import ActivationError

__all__: list[str] = []

Array = NDArray[np.float64]
AnyFunction = Callable[[Any], Any]

_TRIAL_INPUTS = (-2.3, 0.37, -0.61, 1.13, -0.07, 3.9, -7.7, 0.011, -1.3, 2.6)


def as_elementwise(function: AnyFunction, name: str) -> Callable[[Array], Array]:
    """Wrap a function of arrays or of single numbers. Where it has no value, the result is NaN."""
    if isinstance(function, np.vectorize):
        function = function.pyfunc  # the same loop, without its guess at the output's type
    trial = np.array(_TRIAL_INPUTS)
    alone = _one_by_one(function, trial)
    if np.isnan(alone).all():
        raise ActivationError(f"{name} {describe_call(function, 1.0)}.")
    if not np.array_equal(alone, _one_by_one(function, trial), equal_nan=True):
        raise ActivationError(f"{name} is random: the same input gave two different outputs.")
    takes_arrays = all(
        _agrees_on_array(function, name, trial[order], alone[order])
        for order in (slice(None), slice(None, None, -1))
    )

    def apply(z: Array) -> Array:
        values = _all_at_once(function, z.ravel()) if takes_arrays else None
        if values is None:
            values = _one_by_one(function, z.ravel())
        return values.astype(float, copy=False).reshape(z.shape)

    return apply


def describe_call(function: AnyFunction, z: float) -> str:
    """Say what the function does at one input, for an error message."""
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            result = _call(function, z)
    except Exception as error:
        return f"raises {type(error).__name__} ({error}) at z = {z:.6g}"
    try:
        return f"returns {_real(result):.6g} at z = {z:.6g}"
    except (TypeError, ValueError, OverflowError):
        return f"returns {result!r:.60} at z = {z:.6g}, which is not a real number"


def _agrees_on_array(function: AnyFunction, name: str, inputs: Array, alone: Array) -> bool:
    together = _all_at_once(function, inputs)
    if together is None:
        return False
    # In single precision a far tail, such as GELU's, is all rounding error.
    rounding = 1e-5 * np.median(np.abs(np.nan_to_num(alone)))
    if np.allclose(together, alone, rtol=1e-5, atol=rounding, equal_nan=True):
        return True
    if together.dtype.kind != "f":
        # np.vectorize truncates every output when the first one happens to be an int.
        return False
    raise ActivationError(
        f"{name} does not act on each number separately: "
        "an entry's output changes with the rest of the array."
    )


def _all_at_once(function: AnyFunction, z: Array) -> NDArray[Any] | None:
    with suppress(Exception), warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        values = np.asarray(function(z.copy()))  # a copy, as the function may work in place
        if values.shape == z.shape and values.dtype.kind in "biuf":
            return values
    return None


def _one_by_one(function: AnyFunction, z: Array) -> Array:
    def value_at(point: float) -> float:
        try:
            result = _call(function, point)
            return result if type(result) is float else _real(result)
        except Exception:
            return np.nan

    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        return np.fromiter(map(value_at, z.tolist()), float, len(z))


def _call(function: AnyFunction, z: float) -> Any:
    try:
        return function(z)
    except (TypeError, AttributeError, IndexError, ValueError):
        with suppress(Exception):  # some functions take nothing but arrays
            return function(np.array([z]))
        raise


def _real(result: Any) -> float:
    if isinstance(result, np.ndarray):
        result = result.item()
    if isinstance(result, (str, bytes, complex, np.complexfloating)):
        raise TypeError("not a real number")
    return float(result)
