"""The rules for a signal of the wrong size. Each sees a symptom, and looks upstream for its cause.

Trained weights are what they are, so only fresh ones are ever blamed.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from initlab.pytorch.case import Case
from initlab.pytorch.edits import Edit
from initlab.pytorch.findings import Finding, Kind, Section, comment, label, preparing_input
from initlab.pytorch.measures import floats_in, spread_of
from initlab.pytorch.operations import BOUNDED
from initlab.pytorch.reach import FADED, TOO_STEEP, gradient_growth, has_vanished, reach
from initlab.pytorch.starts import LARGE_BIAS, TABLE_SPREAD, rescaled, restored, wanted_gain
from initlab.pytorch.trace import Step

__all__: list[str] = []

EXPLODED = 30.0  # the spread at the last matrix, or out of a loud one
OVERCONFIDENT = 5.0  # the spread of the output, or the first loss less that of guessing
ONE_SIDED = 4.0  # the spread of an inner softmax's scores
DEAD, SATURATED = 0.97, 0.5  # the share of an activation's inputs at which it is flat
_FEW_UNITS = 16  # Fewer can all be off by chance, as in a squeeze-and-excite gate.
_SANE = 3.0  # A spread, or a gain, above this is loud.
_LOW, _HIGH = 0.8, 1.25  # Between these multiples of the wanted gain, a layer is left alone.


def wrong_scale(case: Case) -> list[Finding]:
    """Later symptoms mostly follow from the first, so the next pass judges them."""
    rules = (_dead, _saturated, _exploding, _vanishing, _overconfident, _steep)
    return next(([finding] for rule in rules for finding in rule(case)), [])


def _dead(case: Case) -> Iterator[Finding]:
    lost = has_vanished(case.trace)
    for step in filter(case.is_fresh, case.trace.steps):
        after = step.activation
        # A zero has its own rules, and with nothing arriving the fault lies earlier.
        if not after or not step.weight.spread or (step.arriving and not step.arriving.spread):
            continue
        if after.name in (*BOUNDED, "softmax") or after.flat <= DEAD:
            continue
        if after.width >= _FEW_UNITS or lost:
            cause = (
                f"The {after.name} after {label(step.layer)} is flat at {after.flat:.1%} of its "
                "inputs, so next to nothing passes in either direction."
            )
            edits = restored(case, step, _LOW, _HIGH) + [
                Edit(name, "fill", 0)
                for other in filter(case.is_fresh, case.trace.steps)
                if other is not step and other.activation and other.activation.name == after.name
                for name in other.biases
                if case.tensors[name].mean() < -LARGE_BIAS
            ]
            edits = edits or [Edit(name, "fill", 0) for name in _biases(case, [step])]
            yield from _blaming(case, "dead", step, cause, Section.BIASES, edits)


def _saturated(case: Case) -> Iterator[Finding]:
    lost = has_vanished(case.trace)

    def is_flat(step: Step) -> bool:
        after = step.activation
        if not after or after.flat <= SATURATED or not case.is_fresh(step):
            return False
        spread, varying = after.arriving.spread, after.arriving.varying or 0.0
        if after.name == "softmax":
            return spread > ONE_SIDED and varying > 1 and step is not case.trace.last
        # A gate that its bias holds open or shut is sound, so long as the signal gets through.
        return after.name in BOUNDED and (varying > 1 or lost)

    steps = list(filter(is_flat, case.trace.steps))
    if not steps or not (after := steps[0].activation):
        return
    cause = (
        f"The {after.name} after {label(steps[0].layer)} gets inputs of spread "
        f"{after.arriving.spread:.3g}, so it is mostly flat and passes back little gradient."
    )
    edits, section = _calmed(case, steps[0]), Section.DIRECTIONS
    if after.name == "softmax":
        section = Section.ATTENTION
        if not edits and steps[0].partner:
            cause += " In attention, divide the scores by √d."
    for step in [] if edits else steps:
        pair = [s for s in dict.fromkeys([step, step.partner]) if s and case.is_fresh(s)]
        spread = step.activation.arriving.spread if step.activation else 1.0
        # A fused layer gives both the query and the key.
        factor = spread ** (-0.5 if len(pair) > 1 or step.partner is step else -1)
        edits += [edit for s in pair for edit in rescaled(case, s.weight, factor)]
    yield from _blaming(case, "saturated", steps[0], cause, section, edits)


def _exploding(case: Case) -> Iterator[Finding]:
    trace = case.trace
    # Past an overflow there are no numbers to read.
    readable = [s for s in trace.stack if s.arriving and math.isfinite(s.arriving.spread)]
    loud = [
        step
        for step in trace.steps
        if step is not trace.last and step.leaving.spread > EXPLODED and _is_loud(case, step)
    ]
    if len(readable) > 1 and (arriving := readable[-1].arriving) and arriving.spread > EXPLODED:
        step, spread = readable[-1].parent or readable[-1], arriving.spread
    elif loud:
        step, spread = loud[0], loud[0].leaving.spread
    else:
        return
    cause = f"The signal's spread grows to {spread:.3g} by {label(step.layer)}."
    edits = _calmed(case, step) or _levelled(case, _loud_run(step))
    yield from _blaming(case, "exploding", step, cause, Section.COMPOUNDING, edits)


def _vanishing(case: Case) -> Iterator[Finding]:
    trace, reaching = case.trace, reach(case.trace)
    if not has_vanished(trace):
        return
    steps = [s for s in trace.trunk if s not in trace.stack[-1:] and not s.ends_branch]
    steps = [step for step in steps if not step.is_normed]
    edits = [edit for step in steps for edit in restored(case, step, _LOW, math.inf)]
    # No one gain holds a smooth rectifier steady, so those are set from the batch.
    unsteady = any(s.activation and s.activation.name in ("gelu", "silu", "mish") for s in steps)
    if not edits or (unsteady and len({edit.tensor for edit in edits}) > 3):
        edits = _levelled(case, steps) or edits
    cause = f"The part of the signal that depends on the input falls to {reaching:.2g} by the end."
    first = trace.uses.get(edits[0].tensor) if edits else None
    is_default = first and math.isclose(first.weight.gain, 3**-0.5, rel_tol=0.1)
    section = Section.DEFAULTS if is_default else Section.COMPOUNDING
    yield from _blaming(case, "vanishing", trace.last, cause, section, edits)


def _overconfident(case: Case) -> Iterator[Finding]:
    trace, scores, guess = case.trace, case.trace.scores, case.trace.guess
    last = trace.last
    # A bias that starts at the targets' mean is large, and does not vary.
    if not scores or not case.is_fresh(last) or not 0.5 < (scores.varying or 0) < math.inf:
        return
    excess = guess.loss - guess.guess if guess and guess.of_classes else 0.0
    if max(scores.spread / _spread_of_targets(case), excess) <= OVERCONFIDENT:
        return
    cause = (
        f"The output has spread {scores.spread:.3g}. As class scores, those are confident "
        "guesses, which cost far more than an even one."
    )
    tables = [step for step in trace.steps if step.role == "table" and case.is_fresh(step)]
    factor, section = 1 / max(scores.spread, excess), Section.FIRST_LOSS
    if any(step.weight.name == last.weight.name for step in tables):
        cause += " A table that also scores the output must start small."
        now = spread_of(case.tensors[last.weight.name])
        spread = TABLE_SPREAD if now > 2 * TABLE_SPREAD else now * min(factor, 0.4)
        # Left as they were, the other tables would drown it.
        loud = [step.weight for step in tables if step.weight.spread > 2 * spread]
        edits, section = [Edit(weight.name, "rescale", spread) for weight in loud], Section.TIED
    else:
        is_fed_loudly = last.bypassed or (last.arriving and last.arriving.spread > _SANE)
        edits = _calmed(case, last) if is_fed_loudly or not last.weight.is_centred else []
        if not edits and last.role != "table" and not last.bypassed:
            edits = rescaled(case, last.weight, factor)
    yield from _blaming(case, "overconfident", last, cause, section, edits)


def _spread_of_targets(case: Case) -> float:
    """A model that predicts large numbers may start with large ones. For classes it is 1."""
    guess, targets = case.trace.guess, floats_in(case.batch.target)
    squared_error = guess.guess if guess and not guess.of_classes else 0.0
    return max(1.0, math.sqrt(squared_error), *map(spread_of, targets))


def _steep(case: Case) -> Iterator[Finding]:
    growth, steps = gradient_growth(case.trace), case.trace.steps
    if not TOO_STEEP < growth < math.inf or case.has_trained_layers:
        return
    first = case.trace.stack[0]
    cause = f"The gradient grows {growth:.3g} times on its way back to {label(first.layer)}."
    norms = [step for step in steps if step.operation == "batch_norm" and step.biases]
    if norms:
        cause += " Batch norm holds the signal steady, but not the gradient."
    edits = (
        _quietened(case, steps)
        # With most of its units on, a layer is nearly linear.
        or [Edit(norm.biases[0], "fill", 1.5) for norm in norms]
        or [edit for step in case.trace.stack for edit in restored(case, step, 0, _HIGH)]
    )
    section = Section.BATCH_NORM if norms else Section.DIRECTIONS
    yield from _blaming(case, "exploding", first, cause, section, edits)


def _is_loud(case: Case, step: Step) -> bool:
    weight = step.weight
    is_large = weight.gain > _SANE * wanted_gain(case, step) or not weight.is_centred
    return step.role == "matrix" and bool(weight.fan_in) and is_large and case.is_fresh(step)


def _loud_run(step: Step) -> list[Step]:
    """The step, and those before it back to where the signal was last of a sane size."""
    run = [step]
    while (parent := run[-1].parent) and (size := run[-1].arriving) and not size.spread < _SANE:
        run.append(parent)
    return run[::-1]


def _calmed(case: Case, step: Step) -> list[Edit]:
    """Edits for whatever makes the signal loud at the step, and for the same mistake elsewhere."""
    steps, last = case.trace.steps, case.trace.last
    run = _loud_run(step) + ([step.partner] if step.partner and step.partner is not step else [])
    if any(_is_loud(case, s) for s in run):
        loud = [s for s in steps if _is_loud(case, s) and (s is not last or s in run)]
        return [edit for s in loud for edit in restored(case, s, 0, _HIGH)]
    if sum(s.bypassed for s in run) > 1:
        return _quietened(case, steps)
    # A modest excess explains nothing until it compounds.
    high = _HIGH if len(run) > 2 else 2
    return [edit for s in run for edit in restored(case, s, 0, high)]


def _quietened(case: Case, steps: Sequence[Step]) -> list[Edit]:
    """Each of n branches ends in a gain of 1/n, so that together they add little."""
    ends = [step for step in steps if step.bypassed and step.role != "table"]
    return [
        edit
        for step in ends
        if case.is_fresh(step) and step.weight.gain > _HIGH / len(ends) and len(ends) > 1
        for edit in rescaled(case, step.weight, 1 / len(ends) / step.weight.gain)
    ]


def _biases(case: Case, steps: Sequence[Step]) -> list[str]:
    return [name for step in steps for name in step.biases if case.tensors[name].any()]


def _levelled(case: Case, steps: Sequence[Step]) -> list[Edit]:
    """Edits that give each of the matrices an output of spread 1 on this batch, in one pass."""
    steps = [s for s in steps if s.role != "gain" and case.is_fresh(s)]
    steps = [step for step in steps if step.weight.name not in case.kept]
    if not steps or (case.has_trained_layers and len(steps) < len(case.trace.stack) / 2):
        return []
    zeros = [Edit(name, "fill", 0) for name in _biases(case, steps)]
    uses = case.after(zeros, level={step.weight.name for step in steps}).trace.uses
    spreads = {s.weight: uses[s.weight.name].leaving.spread for s in steps if s.weight.name in uses}
    edits = [
        edit
        for weight, spread in spreads.items()
        if spread and not math.isclose(spread, 1, rel_tol=0.02)
        for edit in rescaled(case, weight, 1 / spread)
    ]
    return edits + zeros if edits else []


def _blaming(
    case: Case, kind: Kind, seen_at: Step, cause: str, section: Section, edits: list[Edit]
) -> Iterator[Finding]:
    """The finding for a symptom: about the batch if that explains it, or else what is edited."""
    first = seen_at.path()[0]
    size = first.arriving
    if size and case.is_fresh(first):
        faint = kind == "vanishing" and size.varying is not None and 0 < size.varying < FADED
        if faint or (size.spread > 10 and (kind == "vanishing" or first in _loud_run(seen_at))):
            cause += (
                f" The inputs have spread {size.spread:.3g}, of which {size.varying or 0:.3g} "
                "varies between examples. Every scheme assumes that both are near 1."
            )
            remedy = preparing_input(
                first.layer, "standardize the data", "(x[0] - x[0].mean()) / x[0].std()"
            )
            yield Finding(kind, first.layer, (), cause, Section.ONE_LAYER, (), remedy)
            return
    if not edits:
        if not case.has_trained_layers:
            remedy = comment("No scale of the weights mends this. Try a norm, or less depth.")
            yield Finding(kind, seen_at.layer, (), cause, section, (), remedy)
        return
    finding = case.finding(kind, cause, section, list(dict.fromkeys(edits)))
    step = case.trace.uses[finding.tensors[0]]
    if step.bypassed and not _is_loud(case, step) and kind != "dead":
        branches = sum(s.bypassed for s in case.trace.steps)
        cause += f" Each of {branches} branches adds its own variance to the shortcut's."
        section = Section.RESIDUAL
    elif finding.tensors[0] in step.biases:
        cause += f" Its biases have mean {case.tensors[finding.tensors[0]].float().mean():.2g}."
    elif step.role == "matrix" and not step.weight.is_centred:
        cause += f" Its weights have mean {step.weight.mean:.2g}, so their effects do not cancel."
    elif step.role == "matrix" and not _LOW < step.weight.gain / wanted_gain(case, step) < _HIGH:
        cause += (
            f" The weights of {label(step.layer)} have variance {step.weight.gain**2:.2g}/fan-in, "
            f"where {wanted_gain(case, step) ** 2:.2g}/fan-in would suit."
        )
    yield replace(finding, cause=cause, section=section)
