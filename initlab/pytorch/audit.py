"""The rules that read each tensor's own values: leftover memory, outliers, repeats and gains."""

import copy
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import torch
from torch import Tensor

from initlab.pytorch.case import Case
from initlab.pytorch.edits import Edit
from initlab.pytorch.findings import Finding, Kind, Section, joined
from initlab.pytorch.measures import (
    HUGE,
    as_matrix,
    first_copies,
    is_zero,
    sample,
    share,
    spread_of,
)
from initlab.pytorch.starts import fresh
from initlab.pytorch.untouched import same_random_state

__all__: list[str] = []

TINY = 1e-15  # Nothing is drawn as small as this, so it is the bits of something else.
OUTLIER = 20.0  # times the spread of the bulk, where a Gaussian never passes 7
OUTLIERS_SHARE = 1 / 3  # of the mean square. A stray one among millions does no harm.
REPEATED = 0.25  # the share of a matrix's rows, or of its columns
FAINT_GAIN, LOUD_GAIN = 0.05, 10.0  # a norm's

_WHENCE = "as `torch.empty`, `to_empty()` or a key missing from a checkpoint can leave"


def audit(case: Case) -> list[Finding]:
    """Each tensor goes by the first rule that it breaks, and those that break it alike are one."""
    groups = defaultdict(list)
    for name in case.tensors:
        rules = (_leftover, _outliers, _repeats, _norm_gain)
        for rule, finding in islice(((r, f) for r in rules for f in r(case, name)), 1):
            groups[rule, finding.kind, bool(finding.edits)].append(finding)
    return list(map(joined, groups.values()))


def holds_leftovers(tensor: Tensor, is_buffer: bool) -> Kind | None:
    if not tensor.is_floating_point() or tensor.element_size() < 2:
        return None
    low, high = map(float, tensor.aminmax())
    if is_buffer and low <= -HUGE:  # A mask holds one such number.
        low, high = map(float, tensor.masked_fill(tensor == low, 0).aminmax())
    largest = max(-low, high)
    if largest == torch.inf and is_buffer and tensor.isinf().all():  # a running minimum
        return None
    if not largest < torch.inf:
        return "not-finite"
    is_tiny = 0 < largest < TINY and tensor.numel() > 1
    return "uninitialized" if largest > HUGE or is_tiny else None


def _leftover(case: Case, name: str) -> Iterator[Finding]:
    tensor, is_buffer = case.tensors[name], name not in case.parameters
    kind = holds_leftovers(tensor, is_buffer)
    cause = "NaN or infinity" if kind == "not-finite" else "numbers of absurd size"
    if not kind and name in case.trace.factors and tensor.numel() > 1 and is_zero(tensor):
        kind, cause = "uninitialized", "only zeros, in a buffer that multiplies or masks"
    # Training can drive a few weights to nothing, but no draw does.
    if not kind and not is_buffer and name not in case.trained and tensor.is_floating_point():
        sizes = sample(as_matrix(tensor)).abs()
        kind = "uninitialized" if share((sizes > 0) & (sizes < TINY)) > 0.005 else None
    if not kind:
        return
    edits = _reset(case, name) if is_buffer else [fresh(case, name)]
    if name in case.trained:
        wild = (tensor != 0) & ~((tensor.abs() > TINY) & (tensor.abs() < HUGE))
        if share(wild) < 0.1 * share(tensor != 0):
            edits = []  # The rest of it may be worth keeping.
    cause = f"It holds {cause}, {_WHENCE}."
    yield case.finding(kind, cause, Section.OWN_MODEL, edits, [name])


def _reset(case: Case, name: str) -> list[Edit]:
    """Only its module knows a buffer's values. If resetting gives it one number, that will do."""
    owner, _, attribute = name.rpartition(".")
    if case.has_trained_layers:  # It may have held statistics of the training data.
        return []
    with suppress(AttributeError, RuntimeError, TypeError), same_random_state(case.model):
        module = case.model.get_submodule(owner)
        if hasattr(module, "reset_parameters"):
            module = copy.deepcopy(module)
            module.get_buffer(attribute).fill_(torch.nan)
            module.reset_parameters()  # type: ignore[operator]
            low, high = map(float, module.get_buffer(attribute).aminmax())
            return [Edit(name, "fill", low, is_buffer=True)] if low == high else []
    return []


def _fresh_matrix(case: Case, name: str) -> Tensor | None:
    tensor = case.tensors[name]
    # A frozen one may be a fixed filter, whose pattern is by design.
    is_free = name in case.parameters and name not in case.trained and name not in case.kept
    if not is_free or not tensor.is_floating_point():
        return None
    matrix = as_matrix(tensor)
    return matrix if min(matrix.shape) > 1 else None


def _outliers(case: Case, name: str) -> Iterator[Finding]:
    matrix = _fresh_matrix(case, name)
    if matrix is None or matrix.numel() < 128:
        return
    bulk = float(sample(matrix, 64, 64).abs().median()) / 0.6745
    largest = max(abs(float(end)) for end in matrix.aminmax())
    if not 0 < OUTLIER * bulk < largest:
        return
    far = matrix.abs() > OUTLIER / 2 * bulk
    # One in every row or column is by design: the identity, with noise added.
    is_designed = share(far) > 0.05 or any((far.sum(axis) == 1).all() for axis in (0, 1))
    # A tail that thins out by degrees is training's.
    stand_apart = share(matrix.abs() > OUTLIER / 4 * bulk) < 1.1 * share(far) + 2e-6
    if (
        stand_apart
        and not is_designed
        and (spread_of(matrix * far) / spread_of(matrix)) ** 2 > OUTLIERS_SHARE
    ):
        cause = (
            "A few weights lie far outside the rest, as `trunc_normal_` has left them in "
            f"bfloat16. In {name}, {share(far):.2%} are up to {largest / bulk:.0f} times the "
            "spread of the others."
        )
        edit = Edit(name, "trim", OUTLIER / 2 * bulk)
        yield case.finding("outliers", cause, Section.OWN_MODEL, [edit])


def _repeats(case: Case, name: str) -> Iterator[Finding]:
    matrix, step = _fresh_matrix(case, name), case.trace.uses.get(name)
    if matrix is None or not step or step.role == "gain" or name in step.biases:
        return
    for lines, what in ((matrix, "rows"), (matrix.T, "columns")):
        first = first_copies(lines)
        copies = first != torch.arange(len(first), device=first.device)
        # Equal neighbours are by design, as before a pixel shuffle.
        apart = share(copies & (first != first.roll(1)))
        if not first.any():
            # The output's units part at the first step, and so do those that read other channels.
            is_depthwise = case.tensors[name].dim() > 2 and case.tensors[name].shape[1] == 1
            if step in case.trace.stack[-1:] or (is_depthwise and step.parent):
                return
            cause = "Every unit has the same weights, so the layer does the work of one at most."
            edit = fresh(case, name)
        elif apart >= REPEATED and lines.shape[1] >= 8 and len(sample(lines).unique()) > 16:
            cause = (
                f"Its {what} repeat, as when shards are drawn from one seed. In {name}, "
                f"{share(copies):.0%} are copies of others."
            )
            edit = Edit(name, "draw", spread_of(matrix))
        else:
            continue
        yield case.finding("identical-units", cause, Section.EQUAL_WEIGHTS, [edit])
        return


def _norm_gain(case: Case, name: str) -> Iterator[Finding]:
    step = case.trace.uses.get(name)
    if not step or not step.is_norm or step.weight.names != (name,) or name in case.trained:
        return
    if step.weight.spread < FAINT_GAIN and not step.ends_branch:
        cause = (
            "A norm's gain starts at or near 0, so next to nothing reaches the layers that read "
            "it. That is sound only at the end of a branch."
        )
        yield case.finding("dead", cause, Section.ZERO_BRANCHES, [fresh(case, name)])
    elif step.weight.spread > LOUD_GAIN and step is not case.trace.last:
        cause = "A norm's gain starts far above 1, which undoes the norm."
        yield case.finding("exploding", cause, Section.COMPOUNDING, [fresh(case, name)])
