"""Pictures of χ. Each function draws on the axes that it is given."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from initlab.numerics.elementwise import Array
from initlab.numerics.stability import MARGINAL_BAND, TOLERATED_GROWTH, ActivationProfile
from initlab.plots.style import GREY, INK, ORANGE, SKY

__all__ = ["draw_error_growth", "draw_measured_growth", "draw_verdict_bands"]


def draw_verdict_bands(ax: Axes, profiles: Sequence[ActivationProfile], depth: int) -> None:
    """Each activation's χ, over the bands that decide its verdict in `depth` layers."""
    ranked = sorted(profiles, key=lambda profile: profile.chi)
    low, high = MARGINAL_BAND
    limit = max(high, TOLERATED_GROWTH ** (1 / depth))
    left, right = min(0.8 * ranked[0].chi, 0.5), max(1.45 * ranked[-1].chi, 2)
    top = len(ranked)
    # The two middle bands are narrow, so their names stand above the plot, on leader lines.
    bands = [
        ("contractive", left, low, SKY, 0.2, np.sqrt(left * low) * 0.85),
        ("marginal", low, high, GREY, 0.45, 0.84),
        ("expansive", high, limit, ORANGE, 0.15, 1.34),
        ("unstable", limit, right, ORANGE, 0.4, np.sqrt(limit * right) * 1.15),
    ]
    for name, start, end, colour, alpha, at in bands:
        ax.axvspan(start, end, color=colour, alpha=alpha, lw=0)
        ax.annotate(
            name,
            (np.sqrt(start * end), top - 0.4),
            (at, top + 0.35),
            ha="center",
            arrowprops={"arrowstyle": "-", "color": GREY},
            annotation_clip=False,
        )
    for row, profile in enumerate(ranked):
        ax.plot(profile.chi, row, "o", mec=INK, mfc=INK if profile.feasible else "white")
        note = f"{profile.chi:.3f}" + ("" if profile.feasible else "  infeasible")
        side = -1 if profile.feasible and profile.chi <= high else 1
        _label(ax, note, profile.chi, row, side)
    ax.set(xscale="log", xlim=(left, right), ylim=(-0.6, top - 0.4), xlabel=r"$\chi$ (log scale)")
    ticks = [tick for tick in (0.3, 0.5, 0.7, 1, 1.5, 2, 3) if left <= tick <= right]
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.xaxis.set_minor_locator(NullLocator())
    ax.set_yticks(range(top), [profile.name for profile in ranked])
    ax.set_ylabel("activation")
    ax.grid(visible=False)


def draw_error_growth(ax: Axes, profiles: Sequence[ActivationProfile], depth: int) -> None:
    """χ to the power of the depth. A dot marks the last layer within tenfold."""
    low, high = 1e-2, 3e3
    ax.axhspan(TOLERATED_GROWTH, high, color=ORANGE, alpha=0.2, lw=0)
    for profile in profiles:
        chi = profile.chi
        end = depth
        if chi != 1:  # stop where the line leaves the plot, so that its name is in view
            end = min(end, np.log(high / 3 if chi > 1 else low * 2) / np.log(chi))
        style = "--" if profile.verdict == "contractive" else "-"
        ax.plot([0, end], [1, chi**end], style, color=INK, lw=1.5)
        if end == depth:
            _label(ax, profile.name, end, chi**end, side=1)
        else:
            upright = "bottom" if chi > 1 else "top"
            ax.text(end, chi**end, profile.name, ha="right" if chi > 2 else "left", va=upright)
        if profile.max_depth and profile.max_depth <= depth:
            ax.plot(profile.max_depth, chi**profile.max_depth, "o", color=INK, ms=6)
    ax.set(yscale="log", ylim=(low, high), xlim=(0, 1.14 * depth))
    ax.set(xlabel="depth $L$", ylabel=r"growth of a small error, $\chi^L$")


def draw_measured_growth(ax: Axes, profile: ActivationProfile, growth: Array) -> None:
    """Real networks' growth, a row for each, and their median, beside χ's prediction."""
    layers = np.arange(growth.shape[1])
    low, high = np.min(growth, axis=0), np.max(growth, axis=0)
    ax.fill_between(layers, low, high, color=SKY, alpha=0.35, lw=0, label="all networks")
    ax.plot(layers, np.median(growth, axis=0), "o", color=INK, ms=4, label="their median")
    ax.plot(layers, profile.chi**layers, color=INK, lw=1.2, label=r"prediction, $\chi^L$")
    _label(ax, profile.name, layers[-1], profile.chi ** layers[-1], side=1)
    ax.set(yscale="log", xlabel="depth $L$", ylabel="growth of a small error")


def _label(ax: Axes, text: str, x: float, y: float, side: int) -> None:
    align = "left" if side > 0 else "right"
    ax.annotate(text, (x, y), (7 * side, 0), textcoords="offset points", ha=align, va="center")
