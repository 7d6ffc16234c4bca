"""The values that a tensor should start with, given the part that it plays."""

import math

from initlab.pytorch.case import Case
from initlab.pytorch.edits import Edit
from initlab.pytorch.measures import is_vector, spread_of
from initlab.pytorch.trace import Step, Weight

__all__: list[str] = []

TABLE_SPREAD = 0.02
LARGE_BIAS = 0.5
_QUIET = 0.1  # the gain of a new branch's last layer


def wanted_gain(case: Case, step: Step) -> float:
    """The gain that keeps the signal's size through the step and its activation."""
    name = step.activation.name if step.activation else None
    if step.role == "gain" or name in (None, "softmax", "tanh", "selu"):
        return 1.0
    if name == "sigmoid":  # Its slope at 0 is a quarter of tanh's, but a gate need not make it up.
        is_hidden = step in case.trace.trunk[:-1] and len(step.weights) == 1
        return 4.0 if is_hidden else 1.0
    return math.sqrt(2)


def fresh(case: Case, name: str) -> Edit:
    """An edit that starts a parameter anew, whatever it holds."""
    tensor, step = case.tensors[name], case.trace.uses.get(name)
    weight = next((w for w in step.weights if name in w.names), None) if step else None
    if step is None or weight is None:
        if not is_vector(tensor):
            return Edit(name, "draw", TABLE_SPREAD)
        return Edit(name, "fill", float(step is None and name.endswith("weight")))
    if step.role == "table":
        return Edit(name, "draw", TABLE_SPREAD)
    # A branch that starts quiet leaves the rest of the model much as it was.
    gain = _QUIET if step.bypassed and not step.is_norm else wanted_gain(case, step)
    if step.role == "gain" or (is_vector(tensor) and len(weight.names) > 1):
        return Edit(name, "fill", gain * weight.rests_at)
    fan_in = weight.fan_in if weight.fan_in and len(weight.names) == 1 else None
    return Edit(name, "draw", gain / math.sqrt(fan_in or tensor.numel() / len(tensor)))


def rescaled(case: Case, weight: Weight, factor: float) -> list[Edit]:
    spread = spread_of(case.tensors[weight.name]) * factor
    return [Edit(weight.name, "rescale", spread)] if 0 < spread < math.inf else []


def restored(case: Case, step: Step, low: float, high: float) -> list[Edit]:
    """Edits for a step whose gain is not between these multiples of the wanted one.

    A draw that is only the wrong size is rescaled, which is the smaller change.
    """
    if not case.is_fresh(step) or step.role == "table":
        return []
    edits, wanted = [], wanted_gain(case, step)
    for weight in step.weights:
        if step.role == "matrix" and not weight.is_centred and len(weight.names) == 1:
            edits.append(fresh(case, weight.name))
        elif weight.fan_in and weight.gain and not low <= weight.gain / wanted <= high:
            is_norm = step.is_norm and len(weight.names) == 1
            factor = wanted / weight.gain
            edits += [fresh(case, weight.name)] if is_norm else rescaled(case, weight, factor)
    after_sigmoid = step.parent and wanted_gain(case, step.parent) == 4
    if edits and after_sigmoid and step.operation == "linear":  # to cancel its mean of 1/2
        edits.append(Edit(step.weight.name, "centre"))
    large = [name for name in step.biases if spread_of(case.tensors[name]) > LARGE_BIAS]
    edits += [Edit(name, "fill", 0) for name in large if step is not case.trace.last]
    return edits
