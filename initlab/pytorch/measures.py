"""The sizes of tensors, and where to find tensors in what a model takes and returns."""

import dataclasses
import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor

__all__: list[str] = []

_MASKED = -1e4  # Scores at or below this have been masked out, not computed.


class Size(NamedTuple):
    spread: float  # the root of the mean square
    varying: float | None  # that of the part which differs between examples; None without a batch
    entries: int


def tensors_in(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, Mapping):
        yield from tensors_in(list(value.values()))
    elif isinstance(value, list | tuple):
        for entry in value:
            yield from tensors_in(entry)
    elif dataclasses.is_dataclass(value):
        yield from tensors_in([getattr(value, f.name, None) for f in dataclasses.fields(value)])


def floats_in(value: Any) -> list[Tensor]:
    return [t for t in tensors_in(value) if t.is_floating_point() and t.numel()]


def spread_of(values: Tensor) -> float:
    values = values.detach()
    norm = float(torch.linalg.vector_norm(values.float()))
    if not 1e-15 < norm < 1e15:  # The squares may have left single precision's range.
        norm = float(torch.linalg.vector_norm(values.cpu().double()))
    return norm / math.sqrt(values.numel())


def size_of(values: Tensor, examples: int) -> Size:
    """The examples lie along the first axis of that length before the features, or else axis 0."""
    values = values.detach().to_dense()
    axis = values.shape.index(examples) if examples in values.shape[:-1] else 0
    if values.dim() == 0 or values.shape[axis] == 1:
        return Size(spread_of(values), None, values.numel())
    precise = values.to(torch.promote_types(values.dtype, torch.float32))
    varying = spread_of(precise - precise.mean(axis, keepdim=True))
    return Size(spread_of(precise), varying, values.numel())


def size_of_scores(scores: Tensor, examples: int, axis: int | None = None) -> Size:
    """Without masked entries or a common offset, neither of which makes a softmax surer."""
    scores = scores.detach().float()
    scores = scores.masked_fill(scores <= _MASKED, math.nan)
    return size_of((scores - scores.nanmean(axis, keepdim=True)).nan_to_num(0.0), examples)


def share(chosen: Tensor) -> float:
    return int(chosen.count_nonzero()) / chosen.numel()
