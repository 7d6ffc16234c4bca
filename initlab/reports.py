"""Activation profiles as text: a table, CSV, and a report on one activation."""

import csv
import io
import math
import textwrap
from collections.abc import Sequence

from initlab.numerics.stability import ActivationProfile

__all__ = ["depth_cell", "format_csv", "format_report", "format_table"]

_CREDIT = "Criteria from AnyInit (jmiravet/AnyInit, MIT licence)."
_ASSUMPTION = (
    "A verdict is about the variance of a wide, plain stack at its start, and not about training: "
    "a contractive activation can fail to train, and an unstable one can learn. "
    "This judges the activation alone, and assumes weights at the right scale. A framework's "
    "default is often far from it. To check a PyTorch model's own weights, use "
    "initlab.check_model(model, batch)."
)
_WIDTH = 72


def format_csv(profiles: Sequence[ActivationProfile]) -> str:
    """One row for each profile, with numbers at full precision."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["activation", "chi", "sigma_star", "verdict", "max_depth"])
    writer.writerows([p.name, p.chi, p.sigma_star, p.verdict, depth_cell(p)] for p in profiles)
    return text.getvalue().rstrip("\n")


def format_table(profiles: Sequence[ActivationProfile]) -> str:
    """Aligned columns, with a note on how to read them."""
    rows = [("activation", "chi", "sigma*", "verdict", "max depth")]
    rows += [
        (p.name, f"{p.chi:.3f}", f"{p.sigma_star:.4f}", p.verdict, depth_cell(p) or "-")
        for p in profiles
    ]
    width = max(len(row[0]) for row in rows)
    lines = ["{:<{width}}  {:>6}  {:>7}  {:<11}  {:>9}".format(*row, width=width) for row in rows]
    notes = ["Max depth: the most layers over which an error grows no more than tenfold."]
    notes.append("A verdict is about the variance. It does not say whether a network trains.")
    if not all(profile.feasible for profile in profiles):
        notes.append("Infeasible rows are measured where the output's variance is half its limit.")
    return "\n".join([*lines, "", *notes, _CREDIT])


def format_report(profile: ActivationProfile) -> str:
    """One activation's numbers, what they mean, and what to do about them."""
    facts = {"chi": f"{profile.chi:.3f}", "sigma*": f"{profile.sigma_star:.4f}"}
    if not profile.feasible:
        facts["sigma*"] += " (substitute point)"
    if profile.degree is not None:
        facts["shape"] = f"homogeneous of degree {profile.degree:g}"
    if profile.growth is not None:
        size = "over 1e+308" if math.isinf(profile.growth) else f"{profile.growth:.3g}"
        facts["error growth"] = f"{size} (chi^{profile.depth})"
    facts["max depth"] = depth_cell(profile) or "-"
    stack = "" if profile.depth is None else f" in {_layers(profile.depth)}"
    lines = [f"{profile.name}{stack}: {profile.verdict}", ""]
    lines += [f"  {label:<14}{fact}" for label, fact in facts.items()]
    lines += ["", textwrap.fill(_meaning(profile), _WIDTH)]
    if profile.verdict == "unstable":
        lines += [
            "",
            "Remedies for the drift:",
            *(f"  - {remedy}" for remedy in _remedies(profile)),
        ]
    return "\n".join([*lines, "", textwrap.fill(_ASSUMPTION, _WIDTH), "", _CREDIT])


def depth_cell(profile: ActivationProfile) -> str:
    """The depth as tables show it: a number, "any" or nothing."""
    if profile.max_depth is None:
        return ""
    return "any" if math.isinf(profile.max_depth) else str(profile.max_depth)


def _layers(count: float) -> str:
    return f"{count} layer{'' if count == 1 else 's'}"


def _meaning(profile: ActivationProfile) -> str:
    multiplies = f"Each layer multiplies a small error in the variance by {profile.chi:.3f}"
    return {
        "infeasible": "No weight scale brings the output's mean square up to 1. The numbers are "
        "taken where the output's variance is half its limit, and chi is the log-slope of that "
        "variance. The verdict is about that target.",
        "contractive": f"{multiplies}, so errors fade with depth. The gradient may fade too, "
        "which chi does not measure.",
        "marginal": f"{multiplies}, so errors are passed on with little or no change.",
        "expansive": f"{multiplies}. Errors grow, but no more than tenfold within the max depth.",
        "unstable": f"{multiplies}, so at this depth it grows more than tenfold. No choice of "
        "weight scale holds the signal steady.",
    }[profile.verdict]


def _remedies(profile: ActivationProfile) -> list[str]:
    shallower = [f"less depth: at most {_layers(profile.max_depth)}"] if profile.max_depth else []
    return [
        *shallower,
        "normalization between the layers",
        "an activation of degree one, such as relu or leaky_relu",
    ]
