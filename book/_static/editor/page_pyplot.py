"""As much of pyplot as simple plots need. It records them, and plot.js draws them."""

import math
from collections.abc import Iterable
from typing import Any

from page_imports import refuse

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
STYLES = {"--": "dashed", "-.": "dash-dot", ":": "dotted", "-": "solid"}
# The page chooses its own look, so these do nothing.
LOOKS = frozenset(
    "grid legend minorticks_off set_major_formatter subplots_adjust tight_layout".split()
)
MOST_PLOTS = 12

Value = float | str | None


def values_of(given: Iterable[Any]) -> list[Value]:
    """As JSON can hold them."""
    values = [value if isinstance(value, str) else float(value) for value in given]
    return [v if isinstance(v, str) or math.isfinite(v) else None for v in values]


class Drawing:
    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in LOOKS:
            refuse(f"Matplotlib, and cannot draw {name} itself")
        return lambda *arguments, **options: None


class LineCollection:
    def __init__(self, paths: Any, **options: Any) -> None:
        self.paths, self.options = paths, options


class Axes(Drawing):
    def __init__(self) -> None:
        self.record: dict[str, Any] = {"series": [], "bands": [], "x": {}, "y": {}}
        self.xaxis = self.yaxis = Drawing()

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("set_"):
            return super().__getattr__(name)
        return lambda *given, **looks: self.set(**{name[4:]: given if given[1:] else given[0]})

    def set(self, **settings: Any) -> None:
        for name, value in settings.items():
            match name[0], name[1:]:
                case (("x" | "y") as axis, ("label" | "scale") as setting):
                    self.record[axis][setting] = str(value)
                case (("x" | "y") as axis, ("lim" | "ticks") as setting):
                    self.record[axis][setting] = values_of(value)
                case "t", "itle":
                    self.record["title"] = str(value)
                case _:
                    refuse(f"Matplotlib, and cannot set {name} itself")

    def plot(self, *given: Any, **options: Any) -> None:
        form = given[-1] if isinstance(given[-1], str) else ""
        data = [
            values_of(d if isinstance(d, Iterable) else [d]) for d in given[: -1 if form else None]
        ]
        if len(data) > 2 or len(data[0]) != len(data[-1]):
            raise ValueError("Give plot one list of x and one of y, of the same length.")
        marker = "hollow" if "mfc" in options else "filled"
        has_marker = any(sign in form for sign in "os^v*+xD") or form.startswith(".")
        dashes = (style for sign, style in STYLES.items() if sign in form + options.get("ls", ""))
        style = (
            "faint"
            if options.get("alpha", 1) <= 0.5
            else next(dashes, "none" if has_marker else "solid")
        )
        x = data[0] if data[1:] else list(range(len(data[0])))
        self._add(options, x=x, y=data[-1], style=style, marker=marker if has_marker else None)

    def scatter(self, x: Any, y: Any, **options: Any) -> None:
        self.plot(x, y, "o", **options)

    def add_collection(self, lines: LineCollection) -> None:
        for path in lines.paths:
            self.plot(*zip(*path, strict=True), **lines.options)

    def axhline(self, y: float = 0, **options: Any) -> None:
        self._add(options, y=values_of([y, y]), style="guide")

    def axvline(self, x: float = 0, **options: Any) -> None:
        self._add(options, x=values_of([x, x]), style="guide")

    def axvspan(self, low: float, high: float, color: str = COLOURS[0], **options: Any) -> None:
        band = {"span": values_of([low, high]), "colour": color, "label": options.get("label")}
        self.record["bands"].append(band)

    def imshow(self, picture: Any, **options: Any) -> dict[str, Any]:
        rows = [values_of(row) for row in picture]
        known = [value for row in rows for value in row if isinstance(value, float)]
        low, high = options.get("vmin", min(known)), options.get("vmax", max(known))
        self.record["image"] = image = {"rows": rows, "min": float(low), "max": float(high)}
        return image

    def _add(self, options: dict[str, Any], **series: Any) -> None:
        colour = options.get("color", COLOURS[len(self.record["series"]) % len(COLOURS)])
        label = str(options.get("label", ""))
        self.record["series"].append({"colour": str(colour), "label": label, **series})


class Pyplot(Drawing):
    def __init__(self) -> None:
        self._all: list[Axes] = []
        self._current: Axes | None = None

    def __getattr__(self, name: str) -> Any:
        if name in ("title", "xlabel", "ylabel", "xscale", "yscale", "xlim", "ylim"):
            return getattr(self.gca(), f"set_{name}")
        return getattr(self.gca(), name) if name in vars(Axes) else super().__getattr__(name)

    def gca(self) -> Axes:
        if self._current is None:
            self._current = Axes()
            self._all.append(self._current)
        return self._current

    def figure(self, *arguments: Any, **options: Any) -> Drawing:
        self._current = None
        return Drawing()

    show = figure

    def subplots(self, nrows: int = 1, ncols: int = 1, **options: Any) -> tuple[Drawing, Any]:
        if min(nrows, ncols) > 1:
            refuse("Matplotlib, and cannot draw a grid of plots itself")
        made = [Axes() for _ in range(nrows * ncols)]
        self._all += made
        self._current = made[-1]
        return Drawing(), made if made[1:] else made[0]

    def colorbar(
        self, image: dict[str, Any] | None = None, label: str = "", **options: Any
    ) -> None:
        (image or self.gca().record["image"])["label"] = label

    def take_plots(self) -> list[dict[str, Any]]:
        """What has been drawn since the last time."""
        records = [axes.record for axes in self._all]
        self._all, self._current = [], None
        return [r for r in records if r["series"] or "image" in r][:MOST_PLOTS]
