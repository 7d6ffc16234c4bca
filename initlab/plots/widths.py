"""The coordinate check: each layer's sizes against the model's width."""

import math
from collections.abc import Collection, Mapping, Sequence

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from initlab.plots.style import BLUE, VERMILION

__all__ = ["plot_widths"]

ByLayer = Mapping[str, Sequence[float]]
_LINES = {False: (BLUE, "o-", "a steady layer"), True: (VERMILION, "^--", "a layer that drifts")}


def plot_widths(
    widths: Sequence[int], outputs: ByLayer, updates: ByLayer, drifting: Collection[str]
) -> Figure:
    """A line for each layer: its first output on the left, and its update on the right."""
    figure, axes = plt.subplots(1, 2, sharex=True, layout="constrained")
    shown: dict[str, Line2D] = {}
    for ax, title, layers in zip(axes, ("Output", "Update"), (outputs, updates), strict=True):
        ax.set(title=title, xlabel="width", xscale="log", yscale="log")
        for name, sizes in layers.items():
            colour, style, label = _LINES[name in drifting]
            drawn = [size if 0 < size < math.inf else math.nan for size in sizes]
            (shown[label],) = ax.plot(widths, drawn, style, color=colour, lw=1.4, markersize=4)
        low, high = ax.get_ylim()
        # A decade and more, or a steady layer's small wobbles would fill the panel.
        room = math.sqrt(max(1.0, 20 * low / high))
        ax.set_ylim(low / room, high * room)
        ax.set_xticks(widths, list(map(str, widths)))
        ax.set_xticks([], minor=True)
        ax.tick_params(which="minor", labelleft=False)
    axes[0].set_ylabel("spread")
    figure.legend(shown.values(), shown, loc="outside lower center", ncols=2)
    return figure
