"""The sizes of tensors, and where to find tensors in what a model takes and returns."""

import dataclasses
import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

__all__: list[str] = []

HUGE = 1e12  # No start, and no training, gives a weight as large as this.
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
    spread = spread_of(values)
    if values.dim() == 0 or values.shape[axis] == 1:
        return Size(spread, None, values.numel())
    precise = values.to(torch.promote_types(values.dtype, torch.float32))
    mean = precise.mean(axis, keepdim=True)
    common = spread_of(mean) / spread if spread else 1.0
    # The quick way subtracts two squares, which loses a small varying part to rounding.
    varying = spread * math.sqrt(1 - common**2) if common < 0.9 else spread_of(precise - mean)
    return Size(spread, varying, values.numel())


class Sizes:
    """One step's output is often the next one's input, and is measured once."""

    def __init__(self, examples: int) -> None:
        self.examples = examples
        self._known: Any = WeakIdKeyDictionary()

    def of(self, tensor: Tensor) -> Size:
        version, size = self._known.get(tensor, (None, None))
        if version != tensor._version:
            size = size_of(tensor, self.examples)
            self.remember(tensor, size)
        return Size(*size)

    def remember(self, tensor: Tensor, size: Size) -> None:
        self._known[tensor] = tensor._version, size


def size_of_scores(scores: Tensor, examples: int, axis: int | None = None) -> Size:
    """Without masked entries or a common offset, neither of which makes a softmax surer."""
    scores = scores.detach().float()
    scores = scores.masked_fill(scores <= _MASKED, math.nan)
    return size_of((scores - scores.nanmean(axis, keepdim=True)).nan_to_num(0.0), examples)


def share(chosen: Tensor) -> float:
    return int(chosen.count_nonzero()) / chosen.numel()


def as_matrix(tensor: Tensor) -> Tensor:
    """A kernel as a row for each unit, and a stack of matrices as one tall one."""
    tensor = torch.atleast_2d(tensor.detach().squeeze())
    return tensor.flatten(0, -2) if tensor.shape[-1] >= 16 else tensor.flatten(1)


def sample(matrix: Tensor, rows: int = 192, columns: int = 384) -> Tensor:
    """At most so many rows and columns, evenly spaced."""
    down, across = (
        -(-size // most) for size, most in zip(matrix.shape, (rows, columns), strict=True)
    )
    return matrix[::down, ::across].float()


def first_copies(matrix: Tensor) -> Tensor:
    """For each row, the index of the first row that equals it. Rows of zeros equal no other."""
    bits = sample(matrix, len(matrix), 16).contiguous().view(torch.int32).long()
    multipliers = torch.arange(1, bits.shape[1] + 1, device=bits.device) ** 7
    kinds, kind = (bits * multipliers).sum(1).unique(return_inverse=True)
    rows = torch.arange(len(matrix), device=bits.device)
    first = rows.new_zeros(len(kinds)).scatter_reduce(0, kind, rows, "amin", include_self=False)
    first = first[kind]
    alike = rows[first != rows]
    equal = (matrix[alike] == matrix[first[alike]]).all(1) & (matrix[alike] != 0).any(1)
    return first.index_put((alike[~equal],), alike[~equal])


def is_vector(tensor: Tensor) -> bool:
    return tensor.numel() == max(tensor.shape, default=1)


def is_zero(tensor: Tensor) -> bool:
    # The first look settles it for nearly every tensor.
    values = tensor.detach().flatten()
    return bool(len(values)) and not values[:64].any() and not values.any()
