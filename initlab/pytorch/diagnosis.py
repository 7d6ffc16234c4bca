"""The rules that turn a trace into findings. benchmarks/calibration.py tests their limits."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from initlab.pytorch import remedies
from initlab.pytorch.findings import Finding, Kind, Section, label
from initlab.pytorch.measures import Size, spread_of
from initlab.pytorch.trace import Call, Trace
from initlab.pytorch.weights import EMBEDDINGS, own_parameters

__all__: list[str] = []

FADED, VANISHED = 0.02, 0.002  # the varying part of what reaches the last weight layer
EXPLODED = 30.0  # its spread
STEEP, TOO_STEEP = 100.0, 1000.0  # the gradient's growth on the way back
OVERCONFIDENT = 5.0  # the spread of scores
DEAD, SATURATED = 0.97, 0.5  # the share of an activation's inputs at which it is flat
_FEW_UNITS = 16  # Fewer can all be off by chance, as in a squeeze-and-excite gate.
_LARGE_GAIN = 2.0  # More than any usual scheme's, so the weights themselves are to blame.
_POOL = 8  # Fewer entries than this in one may be a split or a gate, and no average.
_BOUNDED = ("tanh", "sigmoid")


class _Symptom(NamedTuple):
    seen_at: float  # the order of the call where it shows, which may be after the one at fault
    finding: Finding


def diagnose(trace: Trace) -> list[Finding]:
    """Later symptoms mostly follow from the first, so only that one is reported.

    Equal weights and numbers that are not finite are reported wherever they are.
    """
    rules = (_stuck_at_zero, _flat, _vanishing, _exploding, _overconfident, _steep)
    certain = [*_identical(trace), *_not_finite(trace)]
    symptoms = certain + [symptom for rule in rules for symptom in rule(trace)]
    first = min(symptoms, key=lambda symptom: symptom.seen_at, default=None)
    return [
        s.finding for s in sorted(symptoms, key=lambda s: s.seen_at) if s is first or s in certain
    ]


def advise(trace: Trace) -> list[str]:
    """What is worth knowing about a start that has no fault."""
    advice = []
    if (reaching := _reaching(trace)) < FADED:
        advice.append(
            f"Only {reaching:.2g} of the signal at the last layer depends on the input. Adam "
            f"usually copes with that; plain SGD will start slowly. Read {Section.DEFAULTS}."
        )
    if (growth := max(_gradient_growth(trace), default=0.0)) > STEEP:
        advice.append(
            f"The gradient grows {growth:.0f} times on the way back, so warm the learning rate up "
            f"from a small one. Read {Section.BATCH_NORM}."
        )
    if cut := [call for call in trace.calls if call.gradient is None and not call.frozen]:
        advice.append(
            f"No gradient reaches {label(cut[0].name)}, which is not frozen. The loss does not "
            "use it, or `detach` or `no_grad` stands between."
        )
    if not trace.stack:
        advice.append("No module with a matrix called `weight` ran, so only the output was judged.")
    return advice


def _not_finite(trace: Trace) -> Iterator[_Symptom]:
    def found(call: Call, cause: str, remedy: str) -> _Symptom:
        finding = Finding("not-finite", call.name, cause, Section.OWN_MODEL, remedy)
        return _Symptom(call.order, finding)

    locate = remedies.locate_nan()
    call = next((c for c in trace.calls if not math.isfinite(c.leaving.spread)), None)
    if call is None:
        back = [c for c in trace.calls if not math.isfinite(c.gradient or 0.0)]
        if not math.isfinite(trace.loss + (trace.output.spread if trace.output else 0.0)):
            yield found(
                trace.last, f"The output or the loss is NaN or infinite. {_WHY_NAN}", locate
            )
        elif back:
            cause = f"The gradient is NaN or infinite when it comes back to this layer. {_WHY_NAN}"
            yield found(back[-1], cause, locate)
    elif not all(p.isfinite().all() for p in own_parameters(call.module).values()):
        cause = "Its weights hold NaN or infinity, as `torch.empty` can leave them."
        yield found(call, cause, remedies.redraw(trace, [call]))
    elif call.parent and call.parent.leaving.spread > EXPLODED:
        cause = "The signal has grown until it overflows here."
        yield found(call, cause, remedies.restart(trace, trace.calls[0], growing=True))
    elif call.parent:
        yield found(
            call, f"NaN or infinity arises after {label(call.parent.name)}. {_WHY_NAN}", locate
        )
    else:
        cause = "The batch holds NaN or infinity, or numbers that overflow here."
        yield found(call, cause, remedies.fill_missing(call))


_WHY_NAN = "Look for 0/0, an overflow, or the log or root of a number that is not positive."


def _identical(trace: Trace) -> Iterator[_Symptom]:
    """Zeros are sound where the signal has a way round. The output's units part at once."""
    lost = _reaching(trace) < VANISHED
    calls = [
        call
        for call in trace.calls
        if call.weights
        and call.weights.identical
        and not call.frozen
        and call not in trace.stack[-1:]
        and (call.weights.spread > 0 or (lost and not call.ends_branch))
    ]
    if calls:
        cause = "Every unit has the same weights, so the layer does the work of one unit at most."
        remedy = remedies.restart(trace, calls[0], also=calls)
        finding = Finding("identical-units", calls[0].name, cause, Section.EQUAL_WEIGHTS, remedy)
        yield _Symptom(calls[0].order, finding)


def _stuck_at_zero(trace: Trace) -> Iterator[_Symptom]:
    def is_zero(call: Call) -> bool:
        parameters = own_parameters(call.module).values()
        return bool(parameters) and not any(map(spread_of, parameters))

    for call in trace.calls:
        silent = call.arriving and not call.arriving.spread and not call.leaving.spread
        if silent and (first := call.parent) and first.weights and is_zero(call) and is_zero(first):
            cause = (
                f"It starts at zero, and so does {label(call.name)}, which it feeds. Each "
                "one's gradient is a multiple of the other's weights, so neither will move."
            )
            remedy = remedies.redraw(trace, [first])
            finding = Finding("dead", first.name, cause, Section.ZERO_BRANCHES, remedy)
            yield _Symptom(first.order, finding)


def _flat(trace: Trace) -> Iterator[_Symptom]:
    lost = _reaching(trace) < VANISHED
    for call in trace.calls:
        after = call.activation
        # With nothing arriving, the fault lies earlier, or this is a recurrent state's first step.
        if not after or (call.arriving and not call.arriving.spread):
            continue
        spread, varying = after.arriving.spread, after.arriving.varying or 0.0
        if after.name == "softmax":
            if varying > OVERCONFIDENT and after.flat > SATURATED and call is not trace.last:
                cause = (
                    f"The softmax after it gets scores of spread {spread:.3g}, so it picks one "
                    "entry and passes back little gradient."
                )
                if call.weights and call.weights.gain > _LARGE_GAIN:
                    finding = _misdrawn(trace, "saturated", call, cause, Section.ATTENTION)
                else:
                    cause += " In attention, divide the scores by √d."
                    remedy = remedies.shrink(call, spread)
                    finding = Finding("saturated", call.name, cause, Section.ATTENTION, remedy)
                yield _Symptom(call.order, finding)
        # A gate that its bias holds open or shut is sound, so long as the signal gets through.
        elif after.name in _BOUNDED and after.flat > SATURATED and (varying > 1 or lost):
            cause = (
                f"The {after.name} after it gets inputs of spread {spread:.3g}, and is flat at "
                f"{after.flat:.0%} of them."
            )
            yield _Symptom(
                call.order, _misdrawn(trace, "saturated", call, cause, Section.DIRECTIONS)
            )
        elif (
            after.name not in _BOUNDED and after.flat > DEAD and (after.width >= _FEW_UNITS or lost)
        ):
            cause = (
                f"The {after.name} after it is flat at {after.flat:.1%} of its inputs, so next to "
                "nothing passes in either direction."
            )
            yield _Symptom(call.order, _misdrawn(trace, "dead", call, cause, Section.BIASES))


def _dependence(size: Size | None, call: Call) -> float:
    """The varying part at a call: as it is in a small signal, and as a share of a large one."""
    if size is None or size.varying is None or not math.isfinite(size.spread):
        return 1.0
    return size.varying / max(size.spread, 1.0) * _pooled(call)


def _pooled(call: Call) -> float:
    """By how much averaging has shrunk the varying part so far, which is no fault of a weight's."""
    factor = 1.0
    for before, after in pairwise(call.path()):
        sent, got = before.leaving, after.arriving
        if got and got.varying and sent.varying and sent.entries >= _POOL * got.entries:
            factor *= max(1.0, min(sent.varying / got.varying, (sent.entries / got.entries) ** 0.5))
    return factor


def _reaching(trace: Trace) -> float:
    """A last layer may start at zero, and so may a branch, so either measure will do."""
    levels = [_dependence(call.arriving, call) for call in trace.stack[-1:]]
    levels += [_dependence(trace.output, trace.last)] if trace.output else []
    return max(levels, default=1.0)


def _vanishing(trace: Trace) -> Iterator[_Symptom]:
    reaching = _reaching(trace)
    if reaching >= VANISHED:
        return
    stack = trace.stack or [trace.last]
    losses = [1 / max(_dependence(call.arriving, call), 1e-30) for call in stack]
    culprit, seen_at = _blame(stack, losses, 1 / VANISHED)
    cause = f"The part of the signal that depends on the input falls to {reaching:.2g} by the end."
    if _pooled(trace.last) > 1:
        cause += " That does not count what pooling averages away."
    is_default = culprit.weights and math.isclose(culprit.weights.gain, 3**-0.5, rel_tol=0.1)
    section = Section.DEFAULTS if is_default else Section.COMPOUNDING
    yield _Symptom(seen_at, _misdrawn(trace, "vanishing", culprit, cause, section))


def _exploding(trace: Trace) -> Iterator[_Symptom]:
    # Past an overflow there are no numbers to read.
    stack = [call for call in trace.stack if call.arriving and math.isfinite(call.arriving.spread)]
    spreads = [call.arriving.spread for call in stack if call.arriving]
    if len(stack) < 2 or spreads[-1] <= EXPLODED:
        return
    culprit, seen_at = _blame(stack, spreads, EXPLODED)
    cause = f"The signal's spread grows to {spreads[-1]:.3g} by {label(stack[-1].name)}."
    yield _Symptom(seen_at, _misdrawn(trace, "exploding", culprit, cause, Section.COMPOUNDING))


def _blame(stack: Sequence[Call], levels: Sequence[float], limit: float) -> tuple[Call, float]:
    """Of levels that climb past a limit for good: the first call to take a big step, and when."""
    crossing = max((i for i, level in enumerate(levels) if level <= limit), default=0)
    start = max((i for i, level in enumerate(levels[: crossing + 1]) if level <= 2), default=0)
    logs = [math.log(max(level, 1e-30)) for level in levels[: crossing + 2]]
    steps = [after - before for before, after in pairwise(logs)]
    big = max(steps[start:], default=math.inf) / 3
    first = next((i for i in range(start, len(steps)) if steps[i] >= big), start)
    while first and steps[first - 1] >= big:  # A steady climb begins before it shows.
        first -= 1
    # The level is read as it arrives at the next layer, so after this one's activation.
    return stack[first], stack[min(crossing + 1, len(stack) - 1)].order - 0.5


def _misdrawn(trace: Trace, kind: Kind, call: Call, cause: str, section: Section) -> Finding:
    """A finding of scale, which the inputs, the shortcuts or the layer's own draw may explain."""
    first = trace.last.path()[0]
    if (size := first.arriving) and (size.spread > 10 or (size.varying or 1) < FADED):
        cause += (
            f" The inputs have spread {size.spread:.3g}, of which {size.varying or 0:.3g} varies "
            "between examples. Every scheme assumes that both are near 1."
        )
        return Finding(kind, first.name, cause, Section.ONE_LAYER, remedies.standardize(first))
    growing = kind in ("exploding", "overconfident")
    branches = sum(c.ends_branch for c in trace.last.path())
    if growing and call.ends_branch and (not call.weights or call.weights.gain < _LARGE_GAIN):
        cause += f" Each of {branches} branches adds its own variance to the shortcut's."
        section = Section.RESIDUAL
    elif call.weights and remedies.is_off_scale(trace, call, growing):
        wanted = remedies.wanted_gain(trace, call) ** 2
        cause += (
            f" This layer's weights have variance {call.weights.gain**2:.2g}/fan-in and its "
            f"biases spread {call.weights.bias:.2g}, where {wanted:.2g}/fan-in and 0 would suit."
        )
    elif name := remedies.unstable_activation(trace):
        cause += f" At this depth, no scale of the weights holds {name} steady."
        section = Section.UNSTABLE
    return Finding(kind, call.name, cause, section, remedies.restart(trace, call, growing=growing))


def _overconfident(trace: Trace) -> Iterator[_Symptom]:
    scores, last = trace.scores, trace.last
    # A bias that starts at the targets' mean is large, and does not vary.
    if not scores or not OVERCONFIDENT < scores.spread < math.inf or (scores.varying or 0) < 0.5:
        return
    cause = (
        f"The output has spread {scores.spread:.3g}. As class scores, those are confident "
        "guesses, and the first loss is far above that of an even guess."
    )
    arriving = last.arriving.spread if last.arriving else 1.0
    tables = [c for c in trace.calls if isinstance(c.module, EMBEDDINGS) and c.leaving.spread > 0.1]
    weight = getattr(last.module, "weight", None)
    if tables and (not last.weights or any(c.module.weight is weight for c in tables)):
        cause += " Embeddings that also score the output must start small."
        remedy = remedies.shrink_embeddings()
        finding = Finding("overconfident", last.name, cause, Section.TIED, remedy)
    elif last.ends_branch or (arriving > OVERCONFIDENT and len(trace.stack) > 0):
        spreads = [call.arriving.spread if call.arriving else 1.0 for call in trace.stack]
        culprit, _ = _blame(trace.stack or [last], spreads or [1.0], OVERCONFIDENT)
        finding = _misdrawn(trace, "overconfident", culprit, cause, Section.COMPOUNDING)
    else:
        remedy = remedies.shrink(last, scores.spread)
        finding = Finding("overconfident", last.name, cause, Section.FIRST_LOSS, remedy)
    yield _Symptom(last.order, finding)


def _gradient_growth(trace: Trace) -> list[float]:
    """How much more a relative change at each weight layer moves the loss than one at the end."""

    def norm(call: Call) -> float:
        return (call.gradient or 0.0) * math.sqrt(call.leaving.entries)

    at_end = max(trace.output_gradient, norm(trace.last)) * max(trace.last.leaving.spread, 1.0)
    return [norm(call) * call.leaving.spread / at_end for call in trace.stack if at_end]


def _steep(trace: Trace) -> Iterator[_Symptom]:
    for call, growth in zip(trace.stack, _gradient_growth(trace), strict=False):
        if TOO_STEEP < growth < math.inf:
            cause = f"The gradient grows {growth:.3g} times on its way back to this layer."
            if remedy := remedies.calm_batch_norm(trace):
                cause += " Batch norm holds the signal steady, but not the gradient."
                finding = Finding("exploding", call.name, cause, Section.BATCH_NORM, remedy)
            else:
                finding = _misdrawn(trace, "exploding", call, cause, Section.DIRECTIONS)
            yield _Symptom(math.inf, finding)
            return
