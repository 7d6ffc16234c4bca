"""How much of the input reaches the end, and how much the gradient grows on its way back."""

import math
from itertools import pairwise

from initlab.pytorch.measures import Size
from initlab.pytorch.trace import Step, Trace

__all__: list[str] = []

FADED, VANISHED = 0.02, 0.0003  # advice, and a fault
_RECOVERABLE, _ROUNDING = 0.75, 1e-6  # a factor for each matrix, and a floor
STEEP, TOO_STEEP = 100.0, 1000.0
_POOL = 8  # Fewer entries than this in one may be a split or a gate, and no average.


def reach(trace: Trace) -> float:
    """The part that depends on the input, at the last matrix or at the output.

    The last matrix may start at zero, so the larger counts. What is lost to pooling, to picking
    one token or to a branch that starts quiet is no fault of a weight's, and is left out.
    """
    excused = 1.0
    for before, after in pairwise(trace.trunk):
        sent, got = before.arriving if before.ends_branch else before.leaving, after.arriving
        if sent and got and (before.ends_branch or sent.entries >= _POOL * got.entries):
            if not _dependence(got):
                return _dependence(sent) * excused
            excused *= max(1.0, _dependence(sent) / _dependence(got))
    ends = [step.arriving for step in trace.stack[-1:]] + [trace.output] * bool(trace.output)
    return max(map(_dependence, ends), default=1.0) * excused


def has_vanished(trace: Trace) -> bool:
    """Adam makes up a large loss if each of many layers has only a little of it to make up."""
    return reach(trace) < min(VANISHED, max(_RECOVERABLE ** len(trace.stack), _ROUNDING))


def _dependence(size: Size | None) -> float:
    """The varying part: as it is in a small signal, and as a share of a large one."""
    if size is None or size.varying is None or not math.isfinite(size.spread):
        return 1.0
    return size.varying / max(size.spread, 1.0)


def gradient_growth(trace: Trace) -> float:
    """How much more a relative change at the first matrix moves the loss than one at the end."""

    def norm(step: Step) -> float:
        return (step.gradient or 0.0) * math.sqrt(step.leaving.entries)

    at_end = max(trace.output_gradient, norm(trace.last)) * max(trace.last.leaving.spread, 1.0)
    if not at_end or not trace.stack:
        return 0.0
    return norm(trace.stack[0]) * trace.stack[0].leaving.spread / at_end
