"""What `check_model` returns: text in a terminal, a table in a notebook, and a plot."""

import textwrap
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

from initlab.pytorch.findings import WIDTH, Finding, label

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["Layer", "ModelReport"]

_COLUMNS = ("layer", "type", "spread", "varying", "gradient")
_ROWS_AT_EACH_END = 6


@dataclass(frozen=True)
class Layer:
    """One layer's output, for one use of it."""

    name: str
    type: str
    spread: float  # the root of the mean square
    varying: float | None  # the same, of the part that differs between examples
    gradient: float | None  # the same, of the loss's gradient; None if the loss does not use it


@dataclass(frozen=True, repr=False)
class ModelReport:
    layers: list[Layer]
    findings: list[Finding]
    advice: list[str]  # worth knowing, but no fault

    @property
    def ok(self) -> bool:
        return not self.findings

    def text(self, *, every_layer: bool = False) -> str:
        """A long table keeps only its ends and the layers at fault, unless `every_layer`."""
        rows = [_COLUMNS, *self._rows(every_layer)]
        names, types = (max(len(row[column]) for row in rows) for column in (0, 1))
        table = [
            f"{name:<{names}}  {kind:<{types}}{''.join(f'{n:>10}' for n in numbers)}".rstrip()
            for name, kind, *numbers in rows
        ]
        notes = [textwrap.fill(note, WIDTH, break_on_hyphens=False) for note in self._notes()]
        return "\n\n".join(["\n".join(table), *map(str, self.findings), *notes])

    def plot(self) -> "Figure":
        """Each layer's spread, its varying part and its gradient, in a new figure."""
        from initlab.plots.layers import plot_layers

        names = [layer.name for layer in self.layers]
        return plot_layers(
            [layer.spread for layer in self.layers],
            [layer.varying for layer in self.layers],
            [layer.gradient for layer in self.layers],
            {names.index(finding.layer): finding.kind for finding in reversed(self.findings)},
        )

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        def row(cells: tuple[str, ...], tag: str) -> str:
            sides = ("left", "left", "right", "right", "right")
            return "".join(
                f'<{tag} style="text-align: {side}">{escape(cell)}</{tag}>'
                for cell, side in zip(cells, sides, strict=True)
            )

        body = "".join(f"<tr>{row(cells, 'td')}</tr>" for cells in self._rows(False))
        parts = [
            f"<table><thead><tr>{row(_COLUMNS, 'th')}</tr></thead><tbody>{body}</tbody></table>"
        ]
        parts += [
            f"<p><strong>{finding.kind}, from {escape(label(finding.layer))}.</strong> "
            f"{escape(finding.message)}</p><pre>{escape(finding.remedy)}</pre>"
            for finding in self.findings
        ]
        parts += [f"<p>{escape(note)}</p>" for note in self._notes()]
        return f'<div class="initlab-report">{"".join(parts)}</div>'

    def _notes(self) -> list[str]:
        return ["No fault found."] * self.ok + [f"Advice: {note}" for note in self.advice]

    def _rows(self, every_layer: bool) -> list[tuple[str, ...]]:
        names, count = [layer.name for layer in self.layers], len(self.layers)
        shown = {names.index(finding.layer) for finding in self.findings}
        end = count if every_layer or count <= 4 * _ROWS_AT_EACH_END else _ROWS_AT_EACH_END
        shown |= {i for i in range(count) if i < end or i >= count - end}
        rows: list[tuple[str, ...]] = []
        for before, index in zip([-1, *sorted(shown)], sorted(shown), strict=False):
            if index > before + 1:
                rows.append((f"({index - before - 1} more)", "", "", "", ""))
            layer = self.layers[index]
            numbers = (layer.spread, layer.varying, layer.gradient)
            cells = ("-" if number is None else f"{number:.3g}" for number in numbers)
            rows.append((layer.name or "(model)", layer.type, *cells))
        return rows
