"""The page's pyplot. A cell's plots are drawn as Matplotlib would, or not at all."""

from collections.abc import Iterator
from typing import Any

from page_axes import Axes, Mark
from page_axis import Axis
from page_styles import only_looks
from page_unknown import CannotDraw, Drawing, Refuse, draws

MOST_PLOTS = 12
_FIGURE_LOOKS = frozenset("figsize dpi layout constrained_layout tight_layout".split())
_SETTERS = "title xlabel ylabel xscale yscale xlim ylim xticks yticks".split()


class Grid(list[Any]):
    """Indexed as the NumPy array that Matplotlib gives."""

    def __getitem__(self, at: Any) -> Any:
        if not isinstance(at, tuple):
            return super().__getitem__(at)
        row, column = at
        return Grid(r[column] for r in self[row]) if isinstance(row, slice) else self[row][column]

    def flatten(self) -> "Grid":
        return Grid(each for row in self for each in (row if isinstance(row, Grid) else [row]))

    ravel = flatten
    flat = property(flatten)


class Figure(Drawing):
    LOOKS = frozenset("savefig set_size_inches show subplots_adjust tight_layout".split())

    def __init__(self, refuse: Refuse) -> None:
        super().__init__(refuse)
        self._axes: dict[tuple[int, ...], Axes] = {}
        self._current: Axes | None = None
        self._title = ""

    def _at(self, *place: int, **shared: Axis | None) -> Axes:
        if place not in self._axes:
            self._axes[place] = Axes(self._refuse, **shared)
        self._current = self._axes[place]
        return self._current

    def gca(self) -> Axes:
        return self._current or self._at(1, 1, 1)

    @draws
    def add_subplot(self, *place: int) -> Axes:
        rows, columns, number = place if place[1:] else map(int, str(*place or [111]))
        return self._at(int(rows), int(columns), int(number))

    @draws
    def subplots(
        self, nrows: int = 1, ncols: int = 1, sharex: Any = False, sharey: Any = False
    ) -> Any:
        if nrows * ncols > MOST_PLOTS or {sharex, sharey} - {True, False}:
            raise CannotDraw("this grid")
        x, y = Axis() if sharex else None, Axis() if sharey else None
        grid = Grid(
            Grid(
                self._at(nrows, ncols, row * ncols + column + 1, x=x, y=y)
                for column in range(ncols)
            )
            for row in range(nrows)
        )
        return grid if min(nrows, ncols) > 1 else grid.flat if nrows * ncols > 1 else grid[0, 0]

    @draws
    def suptitle(self, title: Any, **options: Any) -> None:
        only_looks(options)
        self._title = str(title)

    @draws
    def colorbar(self, image: Mark | None = None, ax: Any = None, label: str = "") -> Drawing:
        record = image._record if image else self.gca()._marks[-1]
        record["scale_label"] = str(label) if record["rows"] else ""
        return Drawing(self._refuse)

    def _records(self) -> Iterator[dict[str, Any]]:
        title = self._title
        for _, axes in sorted(self._axes.items()):
            if axes._marks and isinstance(record := axes._record(), dict):
                yield record | {"figure_title": title}
                title = ""


class Pyplot(Drawing):
    def __init__(self) -> None:
        self._lacking: list[str] = []
        super().__init__(self._lacking.append)
        self._figures: list[Figure] = []
        self._current: Figure | None = None
        self.rcParams: dict[str, Any] = {}

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in vars(Figure) or name in Figure.LOOKS:
            return lambda *given, **options: getattr(self.gcf(), name)(*given, **options)
        if name in vars(Axes) or name in Axes.LOOKS or name in _SETTERS:
            own = f"set_{name}" if name in _SETTERS else name
            return lambda *given, **options: getattr(self.gca(), own)(*given, **options)
        return super().__getattr__(name)

    def gcf(self) -> Figure:
        if self._current is None:
            self._current = Figure(self._refuse)
            self._figures.append(self._current)
        return self._current

    @draws
    def figure(self, **options: Any) -> Figure:
        only_looks(options, _FIGURE_LOOKS)
        self._current = None
        return self.gcf()

    def subplots(self, *shape: Any, **options: Any) -> tuple[Figure, Any]:
        figure = self.figure(**{k: options.pop(k) for k in _FIGURE_LOOKS & options.keys()})
        return figure, figure.subplots(*shape, **options)

    def subplot(self, *place: Any, **options: Any) -> Any:
        return self.gcf().add_subplot(*place, **options)

    def show(self, *arguments: Any, **options: Any) -> None:
        self._current = None

    def close(self, *which: Any) -> None:
        """A figure that was not shown is gone."""
        if self._current:
            self._figures.remove(self._current)
        self._current = None

    def take_plots(self) -> list[dict[str, Any]]:
        """What has been drawn since the last time, or else the first thing that could not be."""
        plots = [record for figure in self._figures for record in figure._records()]
        lacking = self._lacking[:1] or [f"more than {MOST_PLOTS} plots"] * (len(plots) > MOST_PLOTS)
        lacking += [key for key in self.rcParams if "size" not in key and "dpi" not in key]
        has_tried = bool(self._figures or self._lacking)
        self._figures, self._current = [], None
        self._lacking.clear()
        return [{"lacks": lacking[0].lstrip("_")}] if lacking and has_tried else plots
