"""The rules for weights that start at zero, and for NaN that no tensor holds."""

import math

from initlab.pytorch.case import Case
from initlab.pytorch.edits import Edit
from initlab.pytorch.findings import Finding, Section, comment, label, preparing_input
from initlab.pytorch.measures import is_zero
from initlab.pytorch.reach import has_vanished
from initlab.pytorch.starts import fresh
from initlab.pytorch.trace import Step

__all__: list[str] = []

_NUDGE = 0.01  # what a first step might do to a zero
_MOST_WAKINGS = 6


def _zeros_of(case: Case, step: Step) -> list[str]:
    names = (name for weight in step.weights for name in weight.names)
    return [name for name in names if is_zero(case.tensors[name])]


def cut_signal(case: Case) -> list[Finding]:
    """A zero is sound in a branch, or in the last layer. Elsewhere nothing gets past it."""
    trace = case.trace
    if not has_vanished(trace):
        return []
    steps = [s for s in trace.trunk if s not in trace.stack[-1:] and not s.ends_branch]
    steps = [step for step in steps if not step.weight.spread]
    edits = [fresh(case, name) for step in steps for name in _zeros_of(case, step)]
    if not edits:
        return []
    cause = "It starts at zero, and the signal has no way round it."
    if steps[0].role == "gain":
        return [case.finding("dead", cause, Section.ZERO_BRANCHES, edits)]
    return [case.finding("identical-units", cause, Section.EQUAL_WEIGHTS, edits)]


def never_moves(case: Case) -> list[Finding]:
    """A zero with no gradient may be waiting for another zero to move. So move those, and see."""
    steps = {name: step for step in case.trace.steps for name in _zeros_of(case, step)}
    ends = {name for step in case.trace.steps if step.ends_branch for name in step.weight.names}
    later = case
    for _ in range(_MOST_WAKINGS):
        moving = later.trace.moving
        stuck = [name for name in steps if moving.get(name) is False and name not in case.kept]
        waking = [name for name, moves in moving.items() if moves and name not in case.kept]
        if not stuck:
            return []
        if not waking:
            break
        later = later.after(Edit(name, "draw", _NUDGE) for name in waking)
    else:
        return []
    # One zero can stay, and at the end of a branch it keeps the model's function.
    drawn = [name for name in stuck if name not in ends]
    drawn = drawn or list({steps[name]: name for name in stuck}.values())
    cause = (
        "It starts at zero and no gradient will ever reach it. Either another zero multiplies "
        "it, so that each waits for the other, or a ReLU follows, which has no slope at 0."
    )
    edits = [fresh(case, name) for name in drawn]
    return [case.finding("dead", cause, Section.ZERO_BRANCHES, edits, [*drawn, *stuck])]


def not_finite(case: Case) -> list[Finding]:
    """NaN that arises in the pass. An overflow is left to the rules of scale."""
    trace = case.trace
    step = next((s for s in trace.steps if not math.isfinite(s.leaving.spread)), None)
    back = [step for step in trace.steps if not math.isfinite(step.gradient or 0.0)]
    if step and (zeros := _zeros_of(case, step)):
        cause = "It starts at zero, and the model divides by its size."
        return [case.finding("not-finite", cause, Section.OWN_MODEL, [fresh(case, zeros[-1])])]
    if (
        step
        and not step.parent
        and not all(t.to_dense().isfinite().all() for t in case.batch.tensors)
    ):
        remedy = preparing_input(step.layer, "clean the data", "x[0].nan_to_num(0, 0, 0)")
        cause = "The batch holds NaN or infinity."
        return [Finding("not-finite", step.layer, (), cause, Section.OWN_MODEL, (), remedy)]
    if step:
        cause = f"NaN or infinity arises on the way into {label(step.layer)}, or in it."
    elif not math.isfinite((trace.loss or 0.0) + (trace.output.spread if trace.output else 0.0)):
        step, cause = trace.last, "The output or the loss is NaN or infinite."
    elif back:
        step, cause = back[-1], "The gradient is NaN or infinite when it comes back to this layer."
    else:
        return []
    cause += " Look for 0/0, an overflow, or the log or root of a number that is not positive."
    remedy = comment(
        "No choice of weights mends this. After these lines, your next backward pass stops at "
        "the first step that returns NaN."
    )
    remedy += "\nimport torch\ntorch.autograd.set_detect_anomaly(True)"
    return [Finding("not-finite", step.layer, (), cause, Section.OWN_MODEL, (), remedy)]
