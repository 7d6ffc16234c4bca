"""The figure that stands for each explorer in print, in a notebook and without JavaScript.

Each function draws on its axes and returns the figure's description.
"""

import numpy as np
from matplotlib.axes import Axes

from initlab.numerics.moments import second_moment
from initlab.plots.style import GREY, INK, ORANGE, PURPLE, SKY

from .explorer_data import Data

DEPTH = 30


def spread(axes: Axes, data: Data) -> str:
    width = 256
    layers = np.arange(1, DEPTH + 1)
    networks = np.array(data["wander"][data["widths"].index(width)])[:, :DEPTH]
    for name, style in (("he", "-"), ("xavier", "--"), ("pytorch", ":")):
        scheme = data["schemes"][name]
        theory = scheme["first"] * scheme["factor"] ** (layers - 1)
        axes.plot(layers, (theory * networks).T, color=scheme["colour"], linewidth=0.6, alpha=0.5)
        axes.plot(layers, theory, style, color=scheme["colour"], label=scheme["label"])
    axes.set(xlabel="Layer", ylabel="Spread of the signal", yscale="log")
    axes.legend()
    return (
        f"The signal's spread in ReLU stacks of width {width}, with the theory thick and real "
        "networks thin. He holds it level, Xavier lets it fall, and PyTorch's default faster still."
    )


def variance_map(axes: Axes, data: Data) -> str:
    gain, limit = 2, 3.5
    grid = np.linspace(1e-3, limit, 60)
    steps = [0.2]
    for _ in range(DEPTH):
        steps.append(gain**2 * second_moment("tanh", steps[-1] ** 0.5))
    corners = np.repeat(steps, 2)
    axes.plot(grid, gain**2 * second_moment("tanh", grid**0.5), color=SKY, label="Variance map")
    axes.plot(grid, grid, "--", color=GREY, linewidth=1, label="No change")
    axes.plot(corners[:-1], corners[1:], color=PURPLE, linewidth=1.4, label="Layer after layer")
    axes.plot(steps[-1], steps[-1], "o", color=INK)
    axes.set(xlabel="Variance q in one layer", ylabel="Variance in the next")
    axes.legend()
    return (
        f"The variance map of tanh at gain {gain}. From a variance of {steps[0]}, the layers climb "
        f"a staircase to the fixed point at {steps[-1]:.2f}, where the map crosses the diagonal."
    )


def stability(axes: Axes, data: Data) -> str:
    layers = np.arange(DEPTH + 1)
    looks = (("silu", "-.", PURPLE), ("gelu", "-", ORANGE), ("relu", "-", INK), ("elu", "--", SKY))
    for name, style, colour in looks:
        chi = data["activations"][name]["chi"]
        axes.plot(layers, chi**layers, style, color=colour, label=f"{name}, χ = {chi:.3f}")
    axes.axhline(data["toleratedGrowth"], color=GREY, linestyle=":", linewidth=1.4)
    axes.set(xlabel="Depth", ylabel="Growth of a small error", yscale="log")
    axes.legend(loc="lower left")
    return (
        "The growth of a small error with depth. It passes the dotted line of tenfold growth first "
        "under silu and then under gelu, holds under relu, and fades under elu."
    )
