"""One axis of a plot: its scale, and the part of it that is in view, by Matplotlib's rules."""

import math
from collections.abc import Iterable
from typing import Any

from page_unknown import CannotDraw

Value = float | None
_MARGIN = 0.05


class Axis:
    def __init__(self) -> None:
        self.scale = "linear"
        self.names: dict[str, int] = {}
        """The place of each word, where the data are words."""
        self.ticks: dict[float, str | None] | None = None
        self.is_inverted = False
        self.floors: set[float] = set()
        """Where a bar or a picture ends, and the view has no margin beyond."""
        self._data: list[float] = []
        self._limits: tuple[float, float] | None = None

    def place(self, given: Any) -> list[Value]:
        """As JSON can hold them. They count towards the view."""
        is_many = isinstance(given, Iterable) and not isinstance(given, str)
        values = [self._number(each) for each in (given if is_many else [given])]
        self._data += [value for value in values if value is not None]
        return values

    def _number(self, value: Any) -> Value:
        if isinstance(value, str):
            return float(self.names.setdefault(value, len(self.names)))
        return float(value) if value is not None and math.isfinite(value) else None

    def set_scale(self, scale: str) -> None:
        if scale not in ("linear", "log"):
            raise CannotDraw(repr(scale))
        self.scale = scale

    def set_limits(self, start: Any, end: Any) -> None:
        """An end that is not given, or that a log scale cannot show, stays where it now is."""
        first, last = (
            float(new) if new is not None and (self.scale != "log" or new > 0) else old
            for new, old in zip((start, end), self.view(), strict=True)
        )
        self._limits, self.is_inverted = (min(first, last), max(first, last)), first > last

    def set_ticks(self, places: Any, labels: Any) -> None:
        ticks = [self._number(place) or 0.0 for place in places]
        words = [None] * len(ticks) if labels is None else list(map(str, labels))
        self.ticks = dict(zip(ticks, words, strict=True))
        if self._limits and ticks:
            self._limits = min(self._limits[0], *ticks), max(self._limits[1], *ticks)

    def view(self) -> tuple[float, float]:
        is_log = self.scale == "log"
        data = [value for value in self._data if value > 0 or not is_log]
        low, high = (min(data), max(data)) if data else (1.0, 10.0) if is_log else (0.0, 1.0)
        if self._limits and not (is_log and self._limits[1] <= 0):
            low, high = self._widened(
                self._limits[0] if self._limits[0] > 0 or not is_log else low, self._limits[1]
            )
        else:
            low, high = self._with_margins(*self._widened(low, high))
            ticks = [tick for tick in self.ticks or () if tick > 0 or not is_log]
            low, high = min([low, *ticks]), max([high, *ticks])
        return (high, low) if self.is_inverted else (low, high)

    def _widened(self, low: float, high: float) -> tuple[float, float]:
        """Values that differ only by rounding are a flat line."""
        if not math.isclose(low, high, rel_tol=1e-12):
            return low, high
        if self.scale == "log":
            return low / 2, high * 2
        room = _MARGIN * (abs(high) or 1)
        return low - room, high + room

    def _with_margins(self, low: float, high: float) -> tuple[float, float]:
        if self.scale == "log":
            factor = math.exp(_MARGIN * (math.log(high) - math.log(low)))
            wide = low / factor, high * factor
        else:
            wide = low - _MARGIN * (high - low), high + _MARGIN * (high - low)
        return low if low in self.floors else wide[0], high if high in self.floors else wide[1]

    def record(self) -> dict[str, Any]:
        view = self.view()
        if not all(abs(end) < 1e300 and (self.scale != "log" or end > 1e-300) for end in view):
            raise CannotDraw("such extreme values")
        named = {float(place): name for name, place in self.names.items()}
        ticks = (named or None) if self.ticks is None else self.ticks
        pairs = ticks and [
            [at, named.get(at) if text is None else text] for at, text in ticks.items()
        ]
        return {"scale": self.scale, "view": view, "ticks": None if ticks is None else pairs or []}
