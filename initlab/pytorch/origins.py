"""Where each tensor of a pass comes from: the batch, the model's own tensors, or neither."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from torch import Tensor, nn
from torch.utils.weak import WeakIdKeyDictionary

from initlab.pytorch import operations as ops
from initlab.pytorch.measures import tensors_in
from initlab.pytorch.trace import Step
from initlab.pytorch.untouched import tensors_of

__all__: list[str] = []


@dataclass(frozen=True)
class Signal:
    """A tensor that comes from the batch."""

    source: Step | None = None  # the last step behind it
    steers: bool = False  # as a gate, an attention map or an index does
    normalized: bool = False

    @property
    def depth(self) -> int:
        return self.source.depth if self.source else 0

    @property
    def rank(self) -> tuple[bool, int, int]:
        """Where signals meet, the path follows the highest."""
        return not self.steers, self.depth, self.source.order if self.source else -1


@dataclass(frozen=True)
class Stored:
    """A tensor that comes from parameters or buffers, and from no signal."""

    parameters: tuple[str, ...] = ()  # The first sets its scale.
    buffers: tuple[str, ...] = ()
    plus_one: bool = False  # as in `1 + weight`


class Origins:
    def __init__(self, model: nn.Module, inputs: list[Tensor]) -> None:
        self._marks: Any = WeakIdKeyDictionary()
        self.mark(inputs, Signal())
        for name, tensor in tensors_of(model).items():
            is_parameter = isinstance(tensor, nn.Parameter)
            self.mark(tensor, Stored((name,)) if is_parameter else Stored((), (name,)))

    def signal(self, value: Any) -> Signal | None:
        """The main signal among the tensors in the value."""
        return max(self._signals(tensors_in(value)), key=lambda s: s.rank, default=None)

    def source(self, value: Any) -> Step | None:
        signal = self.signal(value)
        return signal.source if signal else None

    def stored(self, tensor: Tensor) -> Stored:
        mark = self._marks.get(tensor)
        return mark if isinstance(mark, Stored) else Stored()

    def mark(self, value: Any, mark: Signal | Stored) -> None:
        for tensor in tensors_in(value):
            if isinstance(mark, Signal) and not (tensor.is_floating_point() or tensor.is_complex()):
                self._marks[tensor] = replace(mark, steers=True)
            else:
                self._marks[tensor] = mark

    def pass_on(self, name: str, args: Sequence[Any], tensors: list[Tensor], result: Any) -> None:
        """Mark the result of a function that is no step, from the tensors that it read."""
        # An expert's matrix is a weight, although the signal chose it.
        picks_weights = name == "getitem" and self.stored(tensors[0]).parameters
        if (signals := self._signals(tensors)) and not picks_weights:
            values = tensors[2:3] if name == "scaled_dot_product_attention" else tensors
            main = self.signal(values) or signals[0]
            normalized = name in ops.NORMALIZING or any(s.normalized for s in signals)
            steers = main.steers or name in ops.GATES
            self.mark(result, Signal(main.source, steers, normalized and name not in ops.SUMS))
        elif any(tensor in self._marks for tensor in tensors):
            self.mark(result, self._derived(name, args, tensors))

    def _signals(self, tensors: Iterable[Tensor]) -> list[Signal]:
        return [mark for mark in map(self._marks.get, tensors) if isinstance(mark, Signal)]

    def _derived(self, name: str, args: Sequence[Any], tensors: list[Tensor]) -> Stored:
        # These divide out their first argument's scale.
        scale_free = name == "weight_norm" or name in ops.NORMS
        parts = [self.stored(tensor) for tensor in (tensors[::-1] if scale_free else tensors)]
        adds_one = name in ops.SUMS and any(isinstance(a, int | float) and a == 1 for a in args)
        return Stored(
            tuple(dict.fromkeys(name for part in parts for name in part.parameters)),
            tuple(dict.fromkeys(name for part in parts for name in part.buffers)),
            adds_one or any(part.plus_one for part in parts),
        )
