"""Each explorer's controls, and the numbers from initlab that its script draws."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from initlab import activation_profile
from initlab.numerics.finite_width import sample_ratios
from initlab.numerics.moments import second_moment
from initlab.numerics.propagation import forward_variances
from initlab.numerics.published import published_table
from initlab.numerics.schemes import SCHEMES, layer_variances
from initlab.numerics.stability import TOLERATED_GROWTH
from initlab.plots.style import SCHEME_COLOURS, SCHEME_LABELS

Data = dict[str, Any]

MAX_DEPTH = 100
WIDTHS = (16, 32, 64, 128, 256, 512, 1024, 2048)
NETWORKS = 8
# The second moment is tabulated at these powers of ten of the variance.
LOG_VARIANCES = (-8, 8)
STEPS_PER_DECADE = 10


def spread() -> Data:
    """With equal widths the theory needs two numbers: layer 1's spread and the factor after it."""
    schemes = {}
    for scheme in SCHEMES:
        widths = [WIDTHS[0]] * 3
        first, second = np.sqrt(forward_variances(widths, layer_variances(scheme, widths)))
        schemes[scheme] = {
            "label": SCHEME_LABELS[scheme],
            "colour": SCHEME_COLOURS[scheme],
            "first": float(first),
            "factor": float(second / first),
        }
    return {
        "controls": [
            choice("scheme", "Scheme", {name: SCHEME_LABELS[name] for name in SCHEMES}, "he"),
            slider("multiplier", "Multiplier", 0.5, 2.5, 0.01, 1),
            slider("depth", "Depth", 2, MAX_DEPTH, 1, 30),
            slider("width", "Width", 0, len(WIDTHS) - 1, 1, WIDTHS.index(256)),
        ],
        "schemes": schemes,
        "widths": WIDTHS,
        "wander": [wander(width) for width in WIDTHS],
    }


def wander(width: int) -> list[list[float]]:
    """Each real network's spread over the theory's. No scheme or multiplier changes it."""
    ratios = sample_ratios([width] * MAX_DEPTH, networks=NETWORKS, seed=width)
    # A layer's spread is set by the mean square that reaches it, so layer 1's is exact.
    spreads = np.sqrt(np.column_stack([np.ones(NETWORKS), ratios]))
    return [[float(f"{ratio:.3g}") for ratio in network] for network in spreads]


def variance_map() -> Data:
    low, high = LOG_VARIANCES
    sigmas = np.sqrt(np.logspace(low, high, (high - low) * STEPS_PER_DECADE + 1))
    activations = {}
    for name in activation_labels():
        profile = activation_profile(name)
        activations[name] = {
            "logMoments": np.log10(second_moment(name, sigmas)).round(7).tolist(),
            "sigmaStar": profile.sigma_star if profile.feasible else None,
        }
    return {
        "controls": [
            choice("activation", "Activation", activation_labels(), "tanh"),
            slider("gain", "Gain g", 0.5, 3, 0.01, 2),
            slider("start", "Starting variance", 0.1, 6, 0.1, 0.2),
            {"name": "matched", "label": "Set the gain to σ*"},
        ],
        "activations": activations,
        "logVariances": LOG_VARIANCES,
        "stepsPerDecade": STEPS_PER_DECADE,
    }


def stability() -> Data:
    activations = {}
    for name in activation_labels():
        profile = activation_profile(name)
        activations[name] = {
            "chi": profile.chi,
            "maxDepth": "any" if profile.max_depth == math.inf else profile.max_depth,
            "verdicts": [replace(profile, depth=d).verdict for d in range(1, MAX_DEPTH + 1)],
        }
    return {
        "controls": [
            choice("activation", "Activation", activation_labels(), "gelu"),
            slider("depth", "Depth", 1, MAX_DEPTH, 1, 20),
        ],
        "activations": activations,
        "toleratedGrowth": TOLERATED_GROWTH,
    }


def activation_labels() -> dict[str, str]:
    raised = str.maketrans("23", "²³", "^")
    return {row.activation: row.activation.translate(raised) for row in published_table()}


def choice(name: str, label: str, options: dict[str, str], value: str) -> Data:
    return {"name": name, "label": label, "options": options, "value": value}


def slider(name: str, label: str, low: float, high: float, step: float, value: float) -> Data:
    return {"name": name, "label": label, "min": low, "max": high, "step": step, "value": value}
