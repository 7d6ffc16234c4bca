"""Watch a forward pass: layers by hooks, and what lies between them as PyTorch's functions run."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from types import MappingProxyType
from typing import Any

from torch import Tensor, nn
from torch.autograd.graph import GradientEdge, get_gradient_edge
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

from initlab.pytorch.measures import (
    Size,
    floats_in,
    share,
    size_of,
    size_of_scores,
    tensors_in,
)
from initlab.pytorch.trace import Activation, Call
from initlab.pytorch.weights import layers_of, weights_of

__all__: list[str] = []

_SAMPLED_TOKENS = 128
# Each activation has next to no slope at or beyond these two inputs.
_LIVE_RANGES = MappingProxyType(
    {
        "relu": (0.0, math.inf),
        "relu6": (0.0, 6.0),
        "gelu": (-3.0, math.inf),
        "silu": (-5.0, math.inf),
        "mish": (-5.0, math.inf),
        "hardswish": (-3.0, math.inf),
        "elu": (-4.0, math.inf),
        "selu": (-4.0, math.inf),
        "softplus": (-4.0, math.inf),
        "leaky_relu": (-math.inf, math.inf),
        "prelu": (-math.inf, math.inf),
        "tanh": (-2.0, 2.0),
        "sigmoid": (-4.0, 4.0),
    }
)


class Recorder(TorchFunctionMode):
    """Hooks the model for good, so use it inside `untouched`."""

    def __init__(self, model: nn.Module, frozen: set[str], inputs: Any, examples: int) -> None:
        super().__init__()
        self.calls: list[Call] = []
        self.outputs: list[tuple[Call, GradientEdge]] = []  # as they were before any in-place step
        self.scores: Any = WeakIdKeyDictionary()  # a softmax's result → the size of its input
        self._sources = WeakIdKeyDictionary()  # a tensor → the deepest call behind it, or None
        self._started: list[tuple[Call | None, Size | None]] = []
        self._frozen = frozen
        self._examples = examples
        self._watching = False
        self._mark(inputs, None)
        for name, module in layers_of(model).items():
            module.register_forward_pre_hook(self._before, with_kwargs=True)
            module.register_forward_hook(partial(self._after, name))

    def run(self, forward: Callable[[], Any]) -> Any:
        # Checkpointed layers run again on the way back, and must not be recorded twice.
        self._watching = True
        with self:
            output = forward()
        self._watching = False
        return output

    def source(self, value: Any) -> Call | None:
        """The deepest call behind any tensor in the value."""
        calls = filter(None, map(self._sources.get, tensors_in(value)))
        return max(calls, key=lambda call: (call.depth, call.order), default=None)

    def _mark(self, value: Any, source: Call | None) -> None:
        for tensor in tensors_in(value):
            self._sources[tensor] = source

    def _before(self, module: nn.Module, args: Any, kwargs: Any) -> None:
        if self._watching:
            first = next(tensors_in((args, kwargs)), None)
            size = (
                size_of(first, self._examples) if first is not None and floats_in(first) else None
            )
            self._started.append((self.source((args, kwargs)), size))

    def _after(self, name: str, module: nn.Module, args: Any, output: Any) -> Any:
        if not self._watching:
            return None
        parent, arriving = self._started.pop()
        results = floats_in(output)
        # A module that holds other layers is known by them.
        if not results or self.source(results) is not parent:
            return None
        if isinstance(output, Tensor):
            # A view drops out of the graph if the next step works in place.
            results = [output := output.clone()]
        call = Call(
            name=name,
            module=module,
            order=len(self.calls),
            parent=parent,
            depth=_depth(parent) + 1,
            weights=weights_of(module),
            frozen=name in self._frozen,
            arriving=arriving,
            leaving=size_of(results[0], self._examples),
        )
        self.calls.append(call)
        self._mark(results, call)
        self.outputs += [(call, get_gradient_edge(r)) for r in results if r.requires_grad]
        return output

    def __torch_function__(
        self,
        function: Callable[..., Any],
        types: Any,
        args: tuple[Any, ...] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        name = getattr(function, "__name__", "").strip("_")
        source = self.source((args, kwargs))
        signal = args[0] if args and isinstance(args[0], Tensor) and floats_in(args[0]) else None
        scores = None
        if signal is not None:
            if "dropout" in name and "native" not in name:
                return signal  # Its noise would pass for dependence on the input.
            if name in ("softmax", "log_softmax"):
                axis = kwargs.get("dim", args[1] if len(args) > 1 else None)
                scores = size_of_scores(signal, self._examples, axis)
            elif name == "scaled_dot_product_attention" and len(args) > 1:
                self._note_attention(signal, args[1], kwargs.get("scale"))
            elif name in ("add", "iadd"):
                self._note_shortcut(args[:2])
            elif source and not source.activation:
                source.activation = self._activation(name, signal, kwargs, args[1:])
        result = function(*args, **kwargs)
        if any(tensor in self._sources for tensor in tensors_in((args, kwargs))):
            self._mark(signal if name == "setitem" else result, source)
        if scores:
            self.scores[result] = scores
            if source and name == "softmax":
                source.activation = _softmax(scores, result.detach(), axis)
        return result

    def _note_attention(self, query: Tensor, key: Tensor, scale: float | None) -> None:
        """Fused attention never shows its scores, so work out some of the first head's."""
        if source := self.source((query, key)):
            query, key = (t.detach()[:, 0] if t.dim() > 3 else t.detach() for t in (query, key))
            scores = query[..., :_SAMPLED_TOKENS, :] @ key[..., :_SAMPLED_TOKENS, :].mT
            scores = scores.float() * (scale or query.shape[-1] ** -0.5)
            size = size_of_scores(scores, self._examples, -1)
            source.activation = _softmax(size, scores.softmax(-1), -1)

    def _activation(
        self, name: str, signal: Tensor, kwargs: Mapping[str, Any], rest: tuple[Any, ...]
    ) -> Activation | None:
        if name == "hardtanh" and kwargs.get("min_val", rest[0] if rest else None) == 0:
            name = "relu6"  # which is how nn.ReLU6 calls it
        if name not in _LIVE_RANGES:
            return None
        low, high = _LIVE_RANGES[name]
        z = signal.detach()
        flat = share(z <= low) + (share(z >= high) if high < math.inf else 0.0)
        return Activation(name, size_of(z, self._examples), flat, z.numel() // self._examples)

    def _note_shortcut(self, terms: tuple[Any, ...]) -> None:
        """Two signals of one shape, one deeper than the other, are a branch and its shortcut."""
        signals = [term for term in tensors_in(terms) if term in self._sources]
        if len(signals) == 2 and signals[0].shape == signals[1].shape:
            shallow, deep = sorted(map(self.source, signals), key=_depth)
            if deep and deep.depth > _depth(shallow) and not deep.ends_branch:
                deep.ends_branch, deep.joins_bare = True, deep.activation is None


def _softmax(scores: Size, shares: Tensor, axis: Any) -> Activation:
    """It counts as flat wherever one entry takes more than all the rest."""
    return Activation("softmax", scores, share(shares.amax(axis) > 0.5), shares[0].numel())


def _depth(call: Call | None) -> int:
    return call.depth if call else 0
