"""Compares two values by their type, and says how they differ."""

import numbers
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from math import inf, nan
from typing import Any, NamedTuple

FLOAT_ERROR = 1e-9
NUMBERS = (int, float, Fraction, complex)
# What a frozen value may mention, beside the built-ins.
FROZEN_NAMES = {"inf": inf, "nan": nan, "Fraction": Fraction}


class Tolerance(NamedTuple):
    absolute: float = 0.0
    relative: float = 0.0
    decimals: int | None = None


class Raised(NamedTuple):
    error: Exception


class Difference(NamedTuple):
    actual: Any
    expected: Any
    how: str = ""
    path: tuple[Any, ...] = ()
    """The list indices that lead to it, with each dict key in a tuple of its own."""


Differences = Iterator[Difference]


def plain(value: Any, sequence: type = list) -> Any:
    """The value as built-in data, so that tuples, arrays and lists all compare alike."""
    if type(value) is float:
        return value
    if str(getattr(value, "dtype", "")) == "float32":
        value = value.astype(str).astype(float)  # 0.4714, and not 0.47139999
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, bool | Fraction):
        return value
    if isinstance(value, numbers.Real | Decimal):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    if isinstance(value, str):
        return "".join(value)
    if isinstance(value, bytes | bytearray):
        return bytes(value)
    if isinstance(value, list | tuple):
        return sequence(plain(item, sequence) for item in value)
    if isinstance(value, set | frozenset):
        return frozenset(plain(item, tuple) for item in value)
    if isinstance(value, dict):
        return {plain(key, tuple): plain(item) for key, item in value.items()}
    return value


def show(value: Any, decimals: int | None = None) -> str:
    if isinstance(value, Raised):
        return f"{type(value.error).__name__}: {value.error}"[:300]
    if isinstance(value, list | frozenset) and value != frozenset():
        items = [show(item, decimals) for item in list(value)[:12]]
        more = [f"… {len(value) - 12} more"] if len(value) > 12 else []
        if isinstance(value, list):
            return "[" + ", ".join(items + more) + "]"
        return "{" + ", ".join(sorted(items) + more) + "}"
    try:
        text = repr(round(value, decimals) if type(value) is float and decimals else value)
    except ValueError:
        return "a number too long to print"
    return text if len(text) <= 300 else f"{text[:280]}…{text[-19:]}"


def compare_numbers(actual: Any, expected: Any, tolerance: Tolerance) -> Differences:
    places = tolerance.decimals if type(actual) is float else None
    if type(actual) not in NUMBERS or not _is_near(actual, expected, tolerance):
        yield Difference(actual, expected)
    elif places is not None and abs(actual - round(actual, places)) > 1e-12 * max(1, abs(actual)):
        how = f"is {actual}, which is not rounded to {places} decimal places"
        yield Difference(actual, expected, how)


def _is_near(actual: Any, expected: Any, tolerance: Tolerance) -> bool:
    size = abs(expected)
    if not size < inf:
        return bool(actual == expected or (actual != actual and expected != expected))
    exact = (int, Fraction)
    if type(actual) in exact and type(expected) in exact:
        excess = abs(actual - expected) - Fraction(tolerance.relative) * size
        return bool(excess <= tolerance.absolute)
    try:
        slack = FLOAT_ERROR * (max(1, size) if tolerance.absolute else size)
        if type(expected) is int:
            slack = min(slack, 0.001)  # Float error never excuses another whole number.
        allowed = tolerance.absolute + tolerance.relative * size + slack
        return bool(abs(actual - expected) <= allowed)
    except OverflowError:
        return False


def compare_lists(actual: Any, expected: Any, tolerance: Tolerance) -> Differences:
    if type(actual) is not type(expected):
        yield Difference(actual, expected, f"should be a list, not {show(actual)}")
    elif len(actual) != len(expected):
        how = f"should have length {len(expected)}, not {len(actual)}"
        yield Difference(actual, expected, how)
    else:
        for index, item in enumerate(expected):
            for found in differences(actual[index], item, tolerance):
                yield found._replace(path=(index, *found.path))


def compare_dicts(actual: Any, expected: Any, tolerance: Tolerance) -> Differences:
    if type(actual) is not dict:
        yield Difference(actual, expected)
    elif actual.keys() != expected.keys():
        how = f"should have the keys {show(list(expected))}, not {show(list(actual))}"
        yield Difference(actual, expected, how)
    else:
        for key, item in expected.items():
            for found in differences(actual[key], item, tolerance):
                yield found._replace(path=((key,), *found.path))


def compare_sets(actual: Any, expected: Any, tolerance: Tolerance) -> Differences:
    if type(actual) is not frozenset:
        yield Difference(actual, expected, f"should be a set, not {show(actual)}")
        return
    spare = list(actual - expected)
    for item in expected - actual:
        match = next((i for i, x in enumerate(spare) if not differ(x, item, tolerance)), None)
        if match is None:
            yield Difference(actual, expected, f"should hold {show(item)}")
            return
        del spare[match]
    if spare:
        yield Difference(actual, expected, f"should not hold {show(spare[0])}")


def compare_exactly(actual: Any, expected: Any, tolerance: Tolerance) -> Differences:
    if type(actual) is not type(expected) or (actual == expected) is not True:
        yield Difference(actual, expected)


COMPARISONS: dict[type, Callable[[Any, Any, Tolerance], Differences]] = {
    **dict.fromkeys(NUMBERS, compare_numbers),
    list: compare_lists,
    tuple: compare_lists,
    dict: compare_dicts,
    frozenset: compare_sets,
}


def differences(actual: Any, expected: Any, tolerance: Tolerance) -> Differences:
    """Each place where two plain values differ. The expected one's type says how to compare."""
    return COMPARISONS.get(type(expected), compare_exactly)(actual, expected, tolerance)


def differ(actual: Any, expected: Any, tolerance: Tolerance) -> Difference | None:
    return next(differences(actual, expected, tolerance), None)
