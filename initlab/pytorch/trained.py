"""Tell trained tensors from fresh ones. When in doubt, a tensor counts as trained.

A fresh matrix's entries are independent: of each other, and of what the layer is given.
Training undoes both.
"""

import math
from collections.abc import Mapping

import torch
from torch import Tensor

from initlab.pytorch.measures import HUGE, as_matrix, first_copies, sample, spread_of
from initlab.pytorch.trace import Step, Trace

__all__: list[str] = []

# The rows and columns to sample, and the standard deviations beyond chance that make a pattern.
_QUICK_LOOK = 192, 384, 10.0  # for every matrix, where a false sign would hide faults
_CLOSE_LOOK = 768, 2048, 4.0  # before one in a trained model is called new
_ENOUGH_ENTRIES = 4096  # With fewer, a pattern can be there and not show.
_LOUDER_THAN_TRAINING = 4.0  # a gain


def evidently_trained(parameters: Mapping[str, Tensor], trace: Trace) -> set[str]:
    return {
        name
        for name, tensor in parameters.items()
        if tensor.dim() > 1
        and (
            _has_pattern(tensor, *_QUICK_LOOK)
            or (name in trace.uses and _is_tuned(tensor, trace.uses[name]))
        )
    }


def perhaps_trained(parameters: Mapping[str, Tensor], trace: Trace, known: set[str]) -> set[str]:
    """Once a layer of a model is trained, the rest is too, unless it is plainly new."""
    guess, scores = trace.guess, trace.scores
    # A bias alone can beat an even guess, so the scores must also depend on the input.
    knows_task = guess and guess.loss < guess.guess / 2 and scores and (scores.varying or 0) > 1
    # A table alone, of word vectors or of sines, says nothing about the layers that read it.
    trained = [s for s in trace.steps if s.role == "matrix" and s.weight.name in known]
    if not trained and not knows_task:
        return known
    last_trained = max((step.order for step in trained), default=0)
    new = {
        name
        for step in trace.steps
        if not knows_task and _looks_new(step, step.order > last_trained)
        if not known.intersection(step.weight.names)
        if not _has_pattern(parameters[step.weight.name], *_CLOSE_LOOK)
        for name in (*step.weight.names, *step.biases)
    }
    return known | {
        name for name, t in parameters.items() if name not in new and t.amin() != t.amax()
    }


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


def _is_tuned(tensor: Tensor, step: Step) -> bool:
    """Whether it favours the very directions in which its input varies."""
    chance = 1 + max(1.0, 6 * math.sqrt(2 / step.weight.units))
    if not chance < (_tuning(step) or 0) < math.inf:
        return False
    # A shared sign, outliers or repeats would do the same.
    matrix = as_matrix(tensor)
    return (
        step.weight.is_centred
        and float(matrix.abs().max()) < 10 * spread_of(matrix)
        and all(len(first_copies(m).unique()) == len(m) for m in (matrix, matrix.T))
    )


def _looks_new(step: Step, follows_all_trained: bool) -> bool:
    weight = step.weight
    if step.role != "matrix" or not weight.fan_in:
        return False
    tuning = _tuning(step)
    untuned = follows_all_trained if tuning is None else tuning < 1.5
    return (untuned or weight.gain > _LOUDER_THAN_TRAINING) and (
        follows_all_trained or weight.units * weight.fan_in >= _ENOUGH_ENTRIES
    )
