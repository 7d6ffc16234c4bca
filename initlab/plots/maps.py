"""Pictures of the variance map. Each function draws on the axes that it is given."""

import numpy as np
from matplotlib.axes import Axes

from initlab.numerics.variance_map import VarianceMap
from initlab.plots.style import GREY, INK, SKY

__all__ = ["draw_cobweb", "draw_variance_map"]

_STEPS_COLOUR = "#A34A7C"  # the palette's purple, darkened to show as a thin line


def draw_variance_map(ax: Axes, step: VarianceMap, limit: float) -> None:
    """The map up to `limit`, its diagonal, and its fixed points: filled if they attract."""
    q = limit * np.linspace(1e-3, 1, 80) ** 2
    ax.plot([0, limit], [0, limit], "--", color=GREY, lw=1.2, zorder=3, label="no change")
    ax.plot(q, step(q), color=SKY, lw=2.5, label="variance map")
    for point in step.fixed_points(high=limit):
        attracts = step(1.001 * point) < 1.001 * point
        ax.plot(point, point, "o", mec=INK, mfc=INK if attracts else "white", zorder=5)
    ax.set(xlim=(0, limit), ylim=(0, limit), aspect="equal")
    ax.set(xlabel="variance $q$ in one layer", ylabel="variance in the next")


def draw_cobweb(ax: Axes, step: VarianceMap, start: float, layers: int) -> None:
    """The staircase that a variance climbs from `start`, which a triangle marks."""
    corners = np.repeat(step.orbit(start, layers), 2)
    ax.plot(corners[:-1], corners[1:], color=_STEPS_COLOUR, lw=1.2, zorder=4)
    marker = "^" if corners[-1] > start else "v"
    ax.plot(start, start, marker, color=_STEPS_COLOUR, ms=8, zorder=4)
