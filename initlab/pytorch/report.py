"""What `check_model` returns: text in a terminal, a table in a notebook, and a plot."""

import textwrap
from collections import defaultdict
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING

from initlab.pytorch.edits import WIDTH
from initlab.pytorch.findings import Finding, listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["Change", "Layer", "ModelReport"]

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


@dataclass(frozen=True)
class Change:
    """What `mend_model` did to one parameter or buffer."""

    tensor: str
    how: str

    def __str__(self) -> str:
        return f"{self.tensor}: {self.how}"


@dataclass(frozen=True, repr=False)
class ModelReport:
    layers: list[Layer]
    findings: list[Finding]
    advice: list[str]  # worth knowing, but no fault
    loss: float | None = None  # the first loss, if there is a loss
    guess: float | None = None  # what guessing would cost, if the loss is one of PyTorch's usual
    changes: list[Change] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.findings

    def __bool__(self) -> bool:
        return self.ok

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

        return plot_layers(
            [layer.spread for layer in self.layers],
            [layer.varying for layer in self.layers],
            [layer.gradient for layer in self.layers],
            self._at_fault(),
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
            f"<p><strong>{escape(finding.title)}.</strong> "
            f"{escape(finding.message)}</p><pre>{escape(finding.remedy)}</pre>"
            for finding in self.findings
        ]
        parts += [f"<p>{escape(note)}</p>" for note in self._notes()]
        return f'<div class="initlab-report">{"".join(parts)}</div>'

    def _notes(self) -> list[str]:
        changed = defaultdict(list)
        for change in self.changes:
            changed[change.how].append(change.tensor)
        notes = [f"Changed {listed(names)}: {how}." for how, names in changed.items()]
        if self.loss is not None:
            guess = "" if self.guess is None else f", where guessing costs {self.guess:.3g}"
            notes.append(f"The first loss is {self.loss:.3g}{guess}.")
        if self.ok:
            notes.append("No fault found.")
        return notes + [f"Advice: {note}" for note in self.advice]

    def _at_fault(self) -> dict[int, str]:
        """The kind of each finding that has a row, by that row."""
        names = [layer.name for layer in self.layers]
        return {names.index(f.layer): f.kind for f in reversed(self.findings) if f.layer in names}

    def _rows(self, every_layer: bool) -> list[tuple[str, ...]]:
        shown, count = set(self._at_fault()), len(self.layers)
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
