"""Watch each of PyTorch's functions as a model runs, and note where weights meet the signal."""

import math
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any, Literal

from torch import Tensor, nn
from torch.autograd.graph import GradientEdge, get_gradient_edge
from torch.overrides import TorchFunctionMode, redispatch_function

from initlab.pytorch import operations as ops
from initlab.pytorch.between import Between
from initlab.pytorch.measures import Sizes, floats_in, spread_of, tensors_in
from initlab.pytorch.origins import Origins, Signal
from initlab.pytorch.trace import Role, Step, Weight

__all__: list[str] = []


class Recorder(TorchFunctionMode):
    """Hooks the model for good, so use it inside `untouched`.

    It turns dropout off, whose noise would pass for dependence on the input. The steps of the
    weights named in `level` have their output rescaled to spread 1, once it has been measured.
    """

    def __init__(
        self, model: nn.Module, inputs: list[Tensor], examples: int, level: Collection[str] = ()
    ) -> None:
        super().__init__()
        self.phase: Literal["model", "loss", "back"] = "model"
        self.steps: list[Step] = []
        self.outputs: list[tuple[Step, GradientEdge]] = []  # as they were before any in-place step
        self.origins, self._sizes, self._level = Origins(model, inputs), Sizes(examples), level
        self.between = Between(self.origins, self._sizes)
        self._running = [("", type(model).__name__)]
        for name, module in model.named_modules():
            module.register_forward_pre_hook(partial(self._enter, name))
            module.register_forward_hook(self._leave, always_call=True)

    def _enter(self, name: str, module: nn.Module, args: Any) -> None:
        self._running.append((name, type(module).__name__))

    def _leave(self, *_: Any) -> None:
        self._running = self._running[:-1] or self._running

    def __torch_function__(
        self,
        function: Callable[..., Any],
        types: Any,
        args: tuple[Any, ...] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        kwargs = dict(kwargs or {})
        name = getattr(function, "__name__", "").strip("_")
        if "dropout" in name and "native" not in name and args:
            return args[0]
        if name in ("multi_head_attention_forward", "grad"):
            with self:  # to see inside the first, and the checkpointed layers that the second runs
                return redispatch_function(function, types, args, kwargs)
        if name == "addcmul" and len(args) == 3 and not kwargs and function.__name__ == name:
            with self:  # A gain and a shortcut in one call are seen one at a time.
                return args[0] + args[1] * args[2]
        args, kwargs = ops.without_dropout(name, args, kwargs)
        tensors = ops.tensors_read(name, list(tensors_in((args, kwargs))))
        if self.phase == "back" or not tensors:
            return function(*args, **kwargs)
        if self.phase == "model":
            self.between.note_inputs(name, args, kwargs, tensors)
        result = function(*args, **kwargs)
        self.between.note_result(name, args, kwargs, result)
        if self.phase == "model" and (step := self._step(name, tensors, result)):
            return self._leaving(step, tensors, result)
        self.origins.pass_on(name, args, tensors, args[0] if name == "setitem" else result)
        return result

    def _step(self, name: str, tensors: list[Tensor], result: Any) -> Step | None:
        """The step that this call of a function makes, if it applies a weight."""
        stored = [t for t in tensors if self.origins.stored(t).parameters and floats_in(t)]
        if not stored or not floats_in(result):
            return None
        signals = [tensor for tensor in tensors if self.origins.signal(tensor)]
        role = ops.role(name, tensors, has_signal=bool(signals))
        if role is None:
            return None
        given = tensors[name == "addmm"] if name in ops.LAYERS else signals[0]
        stored = [tensor for tensor in stored if tensor is not given]
        takes_first = role == "gain" or name in ops.CONTRACTIONS
        weights = stored[:1] if takes_first else [w for w in stored if w.dim() > 1]
        weights = [w for w in weights if name not in ops.RECURRENT or w.dim() == 2]
        if not weights:
            return None
        signal, output = self.origins.signal(signals) or Signal(), floats_in(result)[0]
        step = Step(
            *self._running[-1],
            operation=name,
            role=role,
            weights=[self._weight(name, role, weight, given, output) for weight in weights],
            biases=tuple(
                self.origins.stored(bias).parameters[0]
                for bias in stored
                if not any(bias is weight for weight in weights)
            ),
            order=len(self.steps),
            parent=signal.source,
            depth=signal.depth + 1,
            arriving=self._sizes.of(given) if floats_in(given) else None,
            leaving=self._sizes.of(output),
            is_norm=role == "gain" and (name in ops.NORMS or signal.normalized),
        )
        self.steps.append(step)
        if step.parent and step.is_norm:
            step.parent.is_normed = True
        if name in ops.RECURRENT and given.shape[-1] == weights[0].shape[-1]:
            gates = given.detach() @ weights[0].detach().T  # PyTorch does not show them.
            step.activation = self.between.activation("sigmoid", gates)
        return step

    def _weight(self, name: str, role: Role, weight: Tensor, given: Tensor, out: Tensor) -> Weight:
        fan_in = ops.fan_in(name, weight, given, out) if role == "matrix" else 1
        stored = self.origins.stored(weight)
        return Weight(
            names=stored.parameters,
            spread=spread_of(weight),
            mean=float(weight.detach().mean()),
            fan_in=fan_in,
            units=max(1, round(weight.numel() / (fan_in or 1))),
            rests_at=0.0 if stored.plus_one else 1.0,
        )

    def _leaving(self, step: Step, tensors: list[Tensor], result: Any) -> Any:
        """Mark the step's result, and return what the model goes on with."""
        signal = self.origins.signal(tensors)
        # A table of positions gives every example the same, and a scaled gate is still a gate.
        if step.role == "table":
            index = next(tensor for tensor in tensors if not tensor.is_floating_point())
            steers = not index.dim() or not signal or bool((index == index[:1]).all())
        else:
            steers = step.role == "gain" and bool(signal and signal.steers)
        if isinstance(result, Tensor) and not any(result is tensor for tensor in tensors):
            if step.weight.name in self._level and 0 < step.leaving.spread < math.inf:
                result = result / step.leaving.spread
            elif result._base is not None:
                # A view drops out of the graph if the next function works in place.
                result = result.clone()
                self._sizes.remember(result, step.leaving)
        self.origins.mark(result, Signal(step, steers))
        self.outputs += [(step, get_gradient_edge(r)) for r in floats_in(result) if r.requires_grad]
        return result
