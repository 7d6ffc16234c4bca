"""As much of Matplotlib's Axes as simple plots need. It records marks, and plot.js draws them."""

from collections.abc import Iterable, Iterator
from itertools import cycle, pairwise
from typing import Any

from page_axis import Axis
from page_styles import CYCLE, only_looks, options_in, style_of
from page_unknown import CannotDraw, Drawing, Mismatch, Refuse, draws

MOST_MARKS, MOST_POINTS, MOST_SHAPES = 1_000, 200_000, 5_000
_LEGEND_LOOKS = frozenset("loc fontsize frameon framealpha ncol ncols bbox_to_anchor".split())
_COLOUR_MAPS = (
    "viridis magma inferno plasma cividis Blues Greens Greys Oranges Purples Reds".split()
)


class Mark(Drawing):
    def __init__(self, refuse: Refuse, record: dict[str, Any]) -> None:
        super().__init__(refuse)
        self._record = record


class LineCollection:
    def __init__(self, paths: Any, **options: Any) -> None:
        self.paths, self.options = paths, options


class Ruler(Drawing):
    """`xaxis` or `yaxis`."""

    LOOKS = frozenset({"grid", "set_tick_params"})

    @draws
    def set_major_formatter(self, form: Any) -> None:
        if form != "{x:g}":
            raise CannotDraw("this format")


class Axes(Drawing):
    LOOKS = frozenset("grid minorticks_off minorticks_on spines tick_params set_axisbelow".split())

    def __init__(self, refuse: Refuse, x: Axis | None = None, y: Axis | None = None) -> None:
        super().__init__(refuse)
        self._axis = {"x": x or Axis(), "y": y or Axis()}
        self._words = {"title": "", "xlabel": "", "ylabel": ""}
        self._marks: list[dict[str, Any]] = []
        self._legend: list[dict[str, Any]] = []
        self._points = self._shapes = 0
        self._line_colours, self._fill_colours = cycle(CYCLE), cycle(CYCLE)
        self.xaxis = self.yaxis = Ruler(refuse)

    def __getattr__(self, name: str) -> Any:
        """`set_xlim` and its like, for either axis."""
        verb, axis, setting = name[:4], name[4:5], name[5:]
        if axis in ("x", "y") and (method := vars(Axes).get(f"_{verb}{setting}")):
            return lambda *given, **options: method(self, axis, *given, **options)
        return super().__getattr__(name)

    def _add(self, kind: str, style: dict[str, Any], colours: Iterator[str], **places: Any) -> Mark:
        record = {name: self._axis[name[0]].place(values) for name, values in places.items()}
        sizes = [len(values) for values in record.values()]
        if kind == "line" and sizes[0] != sizes[1]:
            raise Mismatch(f"x has {sizes[0]} values and y has {sizes[1]}. They need as many.")
        record = {k: v * max(sizes) if len(v) == 1 else v for k, v in record.items()}
        self._points += max(sizes)
        self._shapes += max(sizes) if style["marker"] or kind == "bars" else 0
        if (
            len(self._marks) >= MOST_MARKS
            or self._points > MOST_POINTS
            or self._shapes > MOST_SHAPES
        ):
            raise CannotDraw("so many points")
        self._marks.append(
            style | record | {"kind": kind, "colour": style["colour"] or next(colours)}
        )
        return Mark(self._refuse, self._marks[-1])

    @draws
    def plot(self, *given: Any, **options: Any) -> list[Mark]:
        marks, rest = [], list(given)
        while rest:
            data = [rest.pop(0)]
            data += [rest.pop(0)] if rest and not isinstance(rest[0], str) else []
            form = options_in(rest.pop(0)) if rest and isinstance(rest[0], str) else {}
            ys = _columns(data[-1])
            xs = _columns(data[0] if data[1:] else range(len(ys[0])))
            xs, ys = xs * (len(ys) if len(xs) == 1 else 1), ys * (len(xs) if len(ys) == 1 else 1)
            label = options.get("label")
            labels = label if ys[1:] and isinstance(label, list | tuple) else [label] * len(ys)
            for x, y, label in zip(xs, ys, labels, strict=True):
                style = style_of(form, options, {"label": label})
                marks.append(self._add("line", style, self._line_colours, x=x, y=y))
        return marks

    def semilogx(self, *given: Any, **options: Any) -> Any:
        self.set_xscale("log")
        return self.plot(*given, **options)

    def semilogy(self, *given: Any, **options: Any) -> Any:
        self.set_yscale("log")
        return self.plot(*given, **options)

    def loglog(self, *given: Any, **options: Any) -> Any:
        self.set_xscale("log")
        return self.semilogy(*given, **options)

    @draws
    def scatter(self, x: Any, y: Any, s: Any = 36, **options: Any) -> Mark:
        if not isinstance(options.get("c", ""), str):
            raise CannotDraw("a colour for each point")
        style = style_of({"marker": "o", "ls": "", "ms": float(s) ** 0.5}, options)
        return self._add("line", style, self._fill_colours, x=x, y=y)

    @draws
    def add_collection(self, lines: LineCollection) -> None:
        for path in lines.paths:
            x, y = zip(*path, strict=True)
            self._add("line", style_of(lines.options), iter(CYCLE), x=x, y=y)

    @draws
    def axhline(self, y: Any = 0, **options: Any) -> Mark:
        return self._add("rule", style_of(options), iter(CYCLE), y=float(y))

    @draws
    def axvline(self, x: Any = 0, **options: Any) -> Mark:
        return self._add("rule", style_of(options), iter(CYCLE), x=float(x))

    @draws
    def axhspan(self, ymin: Any, ymax: Any, **options: Any) -> Mark:
        return self._add("bars", style_of(options), iter(CYCLE), y=ymin, y2=ymax)

    @draws
    def axvspan(self, xmin: Any, xmax: Any, **options: Any) -> Mark:
        return self._add("bars", style_of(options), iter(CYCLE), x=xmin, x2=xmax)

    @draws
    def fill_between(self, x: Any, y1: Any, y2: Any = 0, **options: Any) -> Mark:
        return self._add("area", style_of(options), self._fill_colours, x=x, y=y1, y2=y2)

    @draws
    def bar(self, x: Any, height: Any, width: Any = 0.8, **options: Any) -> Mark:
        middles: list[Any] = self._axis["x"].place(x)
        left, right = ([at + side * float(width) / 2 for at in middles] for side in (-1, 1))
        self._axis["y"].floors.add(0)
        return self._add(
            "bars", style_of(options), self._fill_colours, x=left, x2=right, y=0, y2=height
        )

    @draws
    def hist(self, x: Any, bins: Any = 10, *, log: bool = False, **options: Any) -> tuple[Any, ...]:
        import numpy as np

        (values,) = _columns(x)
        counting = {k: options.pop(k) for k in ("range", "density", "weights") if k in options}
        counts, edges = np.histogram(values, bins, **counting)
        left, right = zip(*pairwise(edges), strict=True)
        self._axis["y"].floors.add(0)
        mark = self._add(
            "bars", style_of(options), self._line_colours, x=left, x2=right, y=0, y2=counts
        )
        if log:
            self.set_yscale("log")
        return counts.astype(float), edges, mark

    @draws
    def imshow(
        self, rows: Any, cmap: Any = "viridis", *, vmin: Any = None, vmax: Any = None
    ) -> Mark:
        grid = [Axis().place(row) for row in rows]
        known = [value for row in grid for value in row if value is not None]
        if cmap not in _COLOUR_MAPS or len(known) > MOST_POINTS:
            raise CannotDraw("this colour map" if cmap not in _COLOUR_MAPS else "so many points")
        edges = {"x": -0.5, "x2": len(grid[0]) - 0.5, "y": -0.5, "y2": len(grid) - 0.5}
        mark = self._add("image", style_of(), iter(CYCLE), **edges)
        for name, edge in edges.items():
            self._axis[name[0]].floors.add(edge)
        self._axis["y"].is_inverted = True
        ends = (
            float(min(known) if vmin is None else vmin),
            float(max(known) if vmax is None else vmax),
        )
        mark._record |= {"rows": grid, "scheme": cmap.lower(), "ends": ends}
        return mark

    @draws
    def legend(self, labels: Any = None, **options: Any) -> Drawing:
        """With no labels, it has the marks that have one so far."""
        only_looks(options, _LEGEND_LOOKS)
        if labels is None:
            self._legend = [mark for mark in self._marks if mark["label"]]
        elif any(mark["kind"] not in ("line", "rule") for mark in self._marks):
            raise CannotDraw("a list of labels")
        else:
            pairs = zip(self._marks, labels, strict=False)
            self._legend = [mark | {"label": "" + label} for mark, label in pairs]
        return Drawing(self._refuse)

    def set(self, **settings: Any) -> None:
        for name, value in settings.items():
            getattr(self, f"set_{name}")(value)

    @draws
    def set_title(self, label: Any, **options: Any) -> None:
        only_looks(options)
        self._words["title"] = str(label)

    @draws
    def _set_label(self, axis: str, label: Any, **options: Any) -> None:
        only_looks(options)
        self._words[f"{axis}label"] = str(label)

    @draws
    def _set_scale(self, axis: str, scale: str) -> None:
        self._axis[axis].set_scale(scale)

    @draws
    def _set_ticks(self, axis: str, ticks: Any = None, labels: Any = None, **options: Any) -> None:
        only_looks(options)
        if ticks is not None or not options:
            self._axis[axis].set_ticks(ticks, labels)

    @draws
    def _set_lim(self, axis: str, start: Any = None, end: Any = None, **ends: Any) -> Any:
        start, end = start if isinstance(start, Iterable) else (start, end)
        for low, high in [("left", "right"), ("bottom", "top"), (f"{axis}min", f"{axis}max")]:
            start, end = ends.pop(low, start), ends.pop(high, end)
        only_looks(ends, frozenset())
        if start is not None or end is not None:
            self._axis[axis].set_limits(start, end)
        return self._get_lim(axis)

    def _get_lim(self, axis: str) -> tuple[float, float]:
        return self._axis[axis].view()

    def invert_xaxis(self) -> None:
        self._axis["x"].is_inverted ^= True

    def invert_yaxis(self) -> None:
        self._axis["y"].is_inverted ^= True

    @draws
    def _record(self) -> dict[str, Any]:
        x, y = ({"label": self._words[f"{n}label"], **a.record()} for n, a in self._axis.items())
        keys = ("label", "colour", "alpha", "kind", "dash", "marker", "hollow", "size", "width")
        legend = [{key: mark[key] for key in keys} for mark in self._legend]
        return {
            "title": self._words["title"],
            "x": x,
            "y": y,
            "marks": self._marks,
            "legend": legend,
        }


def _columns(data: Any) -> list[list[Any]]:
    """A table is a line for each of its columns."""
    rows = list(data) if isinstance(data, Iterable) else [data]
    if rows and isinstance(rows[0], Iterable) and not isinstance(rows[0], str):
        return [list(column) for column in zip(*rows, strict=True)]
    return [rows]
