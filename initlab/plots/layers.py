"""A real model's layers, in the order in which they ran."""

import math
from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from initlab.plots.style import BLUE, GREEN, GREY, INK, VERMILION

__all__ = ["plot_layers"]

Sizes = Sequence[float | None]


def plot_layers(
    spreads: Sizes, varying: Sizes, gradients: Sizes, faults: Mapping[int, str]
) -> Figure:
    """The signal on the left and the gradient on the right. `faults` labels layers, from 0."""
    figure, (forward, back) = plt.subplots(1, 2, sharex=True, layout="constrained")
    _draw(forward, spreads, color=INK, label="everything")
    _draw(forward, varying, color=BLUE, linestyle="--", label="varying part")
    _draw(back, gradients, color=GREEN)
    for index, kind in faults.items():
        forward.axvline(index + 1, color=VERMILION, linestyle=":", label=f"fault: {kind}")
    for ax, title in ((forward, "Signal"), (back, "Gradient")):
        low, high = ax.get_ylim()
        # Two decades at least, or a steady signal's small wobbles would fill the panel.
        room = math.sqrt(max(1.0, 100 * low / high))
        ax.set(title=title, xlabel="layers passed", ylim=(low / room, high * room))
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    forward.set_ylabel("spread")
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def _draw(ax: Axes, sizes: Sizes, **line: str) -> None:
    """A logarithmic axis has no place for a zero, so each is a mark on its lower edge."""
    layers = range(1, len(sizes) + 1)
    drawn = [size if size and math.isfinite(size) else math.nan for size in sizes]
    ax.set_yscale("log")
    ax.plot(layers, drawn, marker=".", markersize=4, linewidth=1.4, **line)  # type: ignore[arg-type]
    zeros = [layer for layer, size in zip(layers, sizes, strict=True) if size == 0]
    if zeros:
        edge = ax.get_xaxis_transform()
        label = "exactly 0" if line.get("label") == "everything" else None
        ax.plot(
            zeros, [0.02] * len(zeros), "v", color=GREY, markersize=4, transform=edge, label=label
        )
