"""What stands in for the parts of Matplotlib that the page does not have.

Using one never stops a cell. It only means that the cell's plots are not drawn.
"""

import dis
import functools
import math
import sys
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

Refuse = Callable[[str], None]


class Mismatch(ValueError):
    """Matplotlib would raise this too."""


class CannotDraw(Exception):
    """Its message names what the page lacks."""


class Unknown:
    """Anything can be done with it, and gives another."""

    def __init__(self, name: str, refuse: Refuse) -> None:
        vars(self).update(_name=name, _refuse=refuse)

    def __getattr__(self, name: str) -> "Unknown":
        if name.startswith("_"):
            raise AttributeError(name)
        return Unknown(f"{self._name}.{name}", self._refuse)

    def __call__(self, *arguments: Any, **options: Any) -> "Unknown":
        self._refuse(self._name)
        return self

    __getitem__ = __setitem__ = __enter__ = __neg__ = __abs__ = __round__ = __call__
    __add__ = __sub__ = __mul__ = __truediv__ = __pow__ = __lt__ = __gt__ = __call__
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rpow__ = __le__ = __ge__ = __call__

    def __exit__(self, *error: object) -> None:
        return None

    def __iter__(self) -> Iterator["Unknown"]:
        """As many as the line that unpacks it has names."""
        frame = sys._getframe(1)
        step = next(i for i in dis.get_instructions(frame.f_code) if i.offset >= frame.f_lasti)
        return iter([self()] * ((step.arg or 0) if step.opname == "UNPACK_SEQUENCE" else 1))

    def __float__(self) -> float:
        self()
        return math.nan

    def __format__(self, style: str) -> str:
        return repr(self)

    def __repr__(self) -> str:
        return "(unknown on this page)"


class Drawing:
    """A part of Matplotlib that the page has some of."""

    LOOKS: ClassVar[frozenset[str]] = frozenset()
    """Names that change only what the page decides for itself, such as sizes and grid lines."""

    def __init__(self, refuse: Refuse) -> None:
        self._refuse = refuse

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return Unknown(name, (lambda _: None) if name in self.LOOKS else self._refuse)


def draws(method: Callable[..., Any]) -> Callable[..., Any]:
    """Whatever the method cannot make sense of may well be valid Matplotlib."""

    @functools.wraps(method)
    def careful(self: Drawing, *arguments: Any, **options: Any) -> Any:
        try:
            return method(self, *arguments, **options)
        except Mismatch as error:
            raise ValueError(str(error)) from None
        except CannotDraw as error:
            return Unknown(f"{method.__name__} with {error}", self._refuse)()
        except (TypeError, ValueError, LookupError, ArithmeticError, AttributeError):
            return Unknown(f"{method.__name__} with these arguments", self._refuse)()

    return careful


def is_drawing(value: object) -> bool:
    """Whether Jupyter would show only the addresses of Matplotlib's objects for it."""
    for _ in range(2):  # A list of what several calls of `plot` gave.
        value = value[-1] if isinstance(value, list | tuple) and value else value
    return isinstance(value, Drawing | Unknown)
