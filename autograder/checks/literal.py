"""Writes a plain value as the Python text from which `Checker.thaw` makes it again."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from autograder.checks.values import show
from autograder.model.errors import GraderError

_LONGEST_DECIMAL = 2000
"""In bits. Python refuses to read or write very long numbers, except in hexadecimal."""


def rounded(value: Any, digits: int, places: int | None = None) -> Any:
    """Without the last digits, which differ from one processor to the next."""
    if type(value) in (list, tuple, frozenset):
        return type(value)(rounded(item, digits, places) for item in value)
    if type(value) is dict:
        return {key: rounded(item, digits, places) for key, item in value.items()}
    if type(value) is complex:
        return complex(*rounded([value.real, value.imag], digits, places))
    if type(value) is float:
        return float(f"{value if places is None else round(value, places):.{digits}g}") + 0.0
    return value


def literal(value: Any) -> str:
    if type(value) not in _WRITERS:
        raise GraderError(
            f"{show(value)} is of type {type(value).__name__}, which cannot be written into a "
            "notebook. Make the call give numbers, text, bytes, lists, sets or dicts, as in "
            "list(…) or str(…)."
        )
    return _WRITERS[type(value)](value)


def _items(values: Any) -> str:
    return ",".join(map(literal, values))


_WRITERS: dict[type, Callable[[Any], str]] = {
    type(None): repr,
    bool: repr,
    float: repr,
    int: lambda x: repr(x) if x.bit_length() < _LONGEST_DECIMAL else hex(x),
    Fraction: lambda x: f"Fraction({_items([x.numerator, x.denominator])})",
    complex: lambda x: f"complex({_items([x.real, x.imag])})",
    str: ascii,
    bytes: repr,
    list: lambda x: f"[{_items(x)}]",
    tuple: lambda x: f"({_items(x)},)" if x else "()",
    frozenset: lambda x: f"frozenset([{','.join(sorted(map(literal, x)))}])",
    dict: lambda x: "{" + ",".join(f"{literal(k)}:{literal(v)}" for k, v in x.items()) + "}",
}
