"""Tell trained tensors from fresh ones. When in doubt, a tensor counts as trained.

A fresh matrix's entries are independent: of each other, and of what the layer is given.
Training undoes both.
"""

import math
from collections.abc import Mapping, Set

import torch
from torch import Tensor

from initlab.pytorch.measures import HUGE, as_matrix, first_copies, sample, spread_of
from initlab.pytorch.trace import Step, Trace

__all__: list[str] = []

# The rows and columns to sample, and the standard deviations beyond chance that make a pattern.
_QUICK_LOOK = 192, 384, 10.0  # for every matrix, where a false sign would hide faults
_CLOSE_LOOK = 768, 2048, 4.0  # before one in a trained model is called new
_SURELY, _TOGETHER, _PERHAPS = 4.5, 3.0, 2.0  # standard deviations of tuning
_LOUDER_THAN_TRAINING = 4.0  # a gain


def find_trained(
    parameters: Mapping[str, Tensor], trace: Trace, named: Set[str], frozen: Set[str]
) -> tuple[set[str], set[str]]:
    """The parameters that are surely trained, and those that surely or perhaps are."""
    first_uses = (step for step in trace.steps if trace.uses[step.weight.name] is step)
    matrices = [s for s in first_uses if s.role == "matrix" and s.weight.name in parameters]
    signs = {step: _sign_of_tuning(parameters[step.weight.name], step) for step in matrices}
    sure = {
        *named,
        *(step.weight.name for step, sign in signs.items() if sign > _SURELY),
        *(n for n, t in parameters.items() if t.dim() > 1 and _has_pattern(t, *_QUICK_LOOK)),
    }
    # A table alone, of word vectors or of sines, says nothing about the layers that read it.
    layers = [step for step in matrices if step.weight.name in sure]
    # A small model's layers each give a weak sign, and together a strong one.
    if sum(signs.values()) > max(_TOGETHER * math.sqrt(len(signs)), 1.5 * len(signs)):
        layers += [step for step, sign in signs.items() if sign > 1]
    last = trace.last
    if signs.get(last, 0) > _PERHAPS and last.weight.gain < 2 * _LOUDER_THAN_TRAINING:
        doubtful = {*last.weight.names, *last.biases}
    else:
        doubtful = set()
    if layers or _knows_task(trace):
        new = set() if _knows_task(trace) else _new(parameters, matrices, layers, frozen)
        doubtful |= {n for n, t in parameters.items() if n not in new and t.amin() != t.amax()}
    return sure, sure | doubtful


def _knows_task(trace: Trace) -> bool:
    """A bias alone can beat an even guess, so the scores must also depend on the input."""
    guess, scores = trace.guess, trace.scores
    return bool(guess and guess.loss < guess.guess / 2 and scores and (scores.varying or 0) > 1)


def _new(
    parameters: Mapping[str, Tensor], matrices: list[Step], trained: list[Step], frozen: Set[str]
) -> set[str]:
    """What is plainly new in a trained model: a head, an adapter, or a very loud draw."""
    all_frozen = all(step.weight.name in frozen for step in trained)
    last_trained = max(step.order for step in trained)
    new: set[str] = set()
    for step in matrices:
        weight = step.weight
        if step in trained or weight.name in frozen or not weight.fan_in:
            continue
        is_added = (all_frozen or step.order > last_trained) and (_tuning(step) or 0) < 1.5
        is_loud = weight.gain > _LOUDER_THAN_TRAINING
        if (is_added or is_loud) and not _has_pattern(parameters[weight.name], *_CLOSE_LOOK):
            new.update(weight.names, step.biases)
    return new


def _has_pattern(tensor: Tensor, rows: int, columns: int, deviations: float) -> bool:
    """Whether its rows are more alike than chance makes them.

    Only signs count, and only sound, distinct rows, so that no fault passes for training.
    """
    matrix = sample(as_matrix(tensor), rows, columns)
    matrix = matrix[(matrix.abs() < HUGE).all(1)]
    for _ in range(2 if matrix.numel() else 0):
        matrix = matrix[first_copies(matrix).unique()].T
    if min(matrix.shape) < 2:
        return False
    signs = (matrix - matrix.median()).sign()
    with torch.autocast(signs.device.type, enabled=False):
        likeness = (signs @ signs.T).fill_diagonal_(0).square().sum()
    counts = signs.abs().sum(0)
    by_chance = (counts * (counts - 1)).sum()
    return bool(likeness > by_chance * (1 + 2 * deviations / (len(signs) - 1)))


def _tuning(step: Step) -> float | None:
    """The variance that a matrix passes on, over what independent weights would."""
    weight, arriving, leaving = step.weight, step.arriving, step.leaving
    if step.role != "matrix" or len(step.weights) > 1 or not weight.fan_in or not weight.spread:
        return None
    # Below this, what varies may be rounding.
    if not arriving or not (arriving.varying or 0) > 0.05 * arriving.spread or not leaving.varying:
        return None
    ratio = leaving.varying / (weight.gain * (arriving.varying or 1))
    return ratio * ratio


def _sign_of_tuning(tensor: Tensor, step: Step) -> float:
    """By how many standard deviations it favours the directions in which its input varies.

    At worst, chance gives a χ² with one degree of freedom for each unit, whose cube root is near
    normal. Past 64 units, padding and strides would matter more than chance.
    """
    tuning, variance = _tuning(step), 2 / 9 / min(step.weight.units, 64)
    if tuning is None or not math.isfinite(tuning):
        return 0.0
    sign = (math.cbrt(tuning) - 1 + variance) / math.sqrt(variance)
    if sign < 1:
        return sign
    # A shared sign, outliers or repeats would do the same.
    matrix = as_matrix(tensor)
    is_plain = (
        abs(step.weight.mean) < step.weight.spread / 2
        and float(matrix.abs().max()) < 10 * spread_of(matrix)
        and all(len(first_copies(m).unique()) == len(m) for m in (matrix, matrix.T))
    )
    return sign if is_plain else 0.0
