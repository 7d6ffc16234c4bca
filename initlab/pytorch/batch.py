"""Turn whatever a user has for a batch into a call of the model, and a loss."""

import copy
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import torch.nn.functional as F
from torch import Tensor, nn
from torch.utils._pytree import tree_map
from torch.utils.data import DataLoader

from initlab.pytorch.measures import floats_in, tensors_in
from initlab.pytorch.untouched import same_random_state

__all__: list[str] = []

Loss = Callable[..., Tensor]
T = TypeVar("T")
_TARGET_NAMES = ("labels", "label", "targets", "target", "y")


@dataclass(frozen=True)
class Batch:
    args: tuple[Any, ...]
    kwargs: Mapping[str, Any]
    loss: Loss | None
    target: Any = None

    @property
    def tensors(self) -> list[Tensor]:
        return list(tensors_in([_fields(v) or v for v in (*self.args, *self.kwargs.values())]))

    def count_examples(self) -> int:
        tensors = [tensor for tensor in self.tensors if tensor.dim()]
        if not tensors:
            raise TypeError("Give a batch of inputs as a tensor: check_model(model, batch).")
        for tensor in map(Tensor.to_dense, tensors):
            if (tensor != tensor[:1]).any():
                return len(tensor)
        raise ValueError(
            "The batch needs two or more different examples along its first axis, to show what "
            "depends on the input. A few dozen real ones are best."
        )

    def copied(self) -> "Batch":
        """For a model that changes its inputs. One that a loss may differentiate is not copied."""
        memo = {id(t): t if t.requires_grad else t.clone() for t in self.tensors}

        def duplicate(value: Any) -> Any:
            is_data = isinstance(value, Tensor) or bool(list(tensors_in(_fields(value))))
            return copy.deepcopy(value, memo) if is_data else value

        args, kwargs = tree_map(duplicate, (self.args, dict(self.kwargs)))
        return replace(self, args=args, kwargs=kwargs)

    def loss_of(self, output: Any) -> Tensor | None:
        """The caller's loss; or else the model's own; or else the usual one for the target."""
        if self.loss is not None:
            wants_target = self.target is not None and len(_signature(self.loss)[0]) > 1
            value = self.loss(output, self.target) if wants_target else self.loss(output)
            if not isinstance(value, Tensor) or value.numel() != 1:
                raise TypeError(f"loss must return a tensor of one number, not {value!r:.60}.")
            return value
        results = floats_in(output)
        if own := [result for result in results if result.dim() == 0 and result.requires_grad]:
            return own[0]
        return _usual_loss(results[0], self.target) if results else None


def on_batch(
    job: Callable[[Batch], T],
    model: nn.Module,
    inputs: tuple[Any, ...],
    named: Mapping[str, Any],
    loss: Loss | None,
) -> T:
    """Do the job with the inputs as they are or, if the model refuses a lone bundle, unpacked."""
    if len(inputs) == 1 and isinstance(inputs[0], DataLoader):
        inputs = (_first_batch(inputs[0], model),)
    bundle = inputs[0] if len(inputs) == 1 else None
    try:
        return job(Batch(inputs, named, loss, _target_in(_fields(bundle))))
    except Exception:
        unpacked = _unpacked(model, bundle)
        if unpacked is None:
            raise
    args, kwargs, target = unpacked
    return job(Batch(args, {**kwargs, **named}, loss, target))


def _first_batch(loader: DataLoader[Any], model: nn.Module) -> Any:
    with same_random_state():
        batch = next(iter(loader), None)
    if batch is None:
        raise ValueError("The DataLoader gave no batch.")
    device = next((parameter.device for parameter in model.parameters()), "cpu")
    return tree_map(lambda part: part.to(device) if hasattr(part, "to") else part, batch)


def _fields(value: Any) -> Mapping[str, Any]:
    """The named parts of a dict, a tokenizer's output, a graph or a plain object."""
    if isinstance(value, Mapping):
        return value
    if hasattr(value, "to_dict") and not isinstance(value, type):
        return dict(value.to_dict())
    return {} if isinstance(value, Tensor) or callable(value) else getattr(value, "__dict__", {})


def _target_in(fields: Mapping[str, Any]) -> Any:
    return next((fields[name] for name in _TARGET_NAMES if name in fields), None)


def _signature(function: Callable[..., Any]) -> tuple[list[str], list[str], bool, bool]:
    """The names of its required and optional parameters, and whether it has *args and **kwargs."""
    function = getattr(function, "_orig_mod", function)  # which torch.compile wraps
    found = inspect.signature(getattr(function, "forward", function)).parameters.values()
    named = [p for p in found if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    return (
        [p.name for p in named if p.default is p.empty and p.kind is not p.KEYWORD_ONLY],
        [p.name for p in named if p.default is not p.empty or p.kind is p.KEYWORD_ONLY],
        any(p.kind is p.VAR_POSITIONAL for p in found),
        any(p.kind is p.VAR_KEYWORD for p in found),
    )


def _unpacked(model: nn.Module, bundle: Any) -> tuple[tuple[Any, ...], dict[str, Any], Any] | None:
    """The arguments by place, those by name, and the target."""
    required, optional, any_place, any_name = _signature(model)
    if isinstance(bundle, list | tuple) and bundle:
        count = max(len(bundle) - 1 if any_place else len(required), 1)
        args: tuple[Any, ...] = tuple(bundle[:count])
        target = next(iter(bundle[count:]), None)
        kwargs: dict[str, Any] = {}
        if count == 1 and not required and isinstance(bundle[0], Mapping):
            args, kwargs = (), dict(bundle[0])
        if target is not None:
            kwargs |= {name: target for name in optional if name in _TARGET_NAMES}
        return args, kwargs, target
    fields = _fields(bundle)
    kwargs = {k: v for k, v in fields.items() if any_name or k in required + optional}
    if kwargs and kwargs.keys() >= set(required):
        return (), kwargs, _target_in(fields)
    rest = [v for k, v in fields.items() if isinstance(v, Tensor) and k not in _TARGET_NAMES]
    return (tuple(rest), {}, _target_in(fields)) if len(rest) == 1 == len(required) else None


def _usual_loss(output: Tensor, target: Any) -> Tensor | None:
    """Cross-entropy for classes, squared error for numbers, and none if the shapes do not fit."""
    if not isinstance(target, Tensor):
        return None
    if target.is_floating_point():
        output, target = output.float().squeeze(), target.float().squeeze()
        return F.mse_loss(output, target) if target.shape == output.shape else None
    if target.shape == output.shape[:-1] and target.max() < output.shape[-1]:
        return F.cross_entropy(output.float().flatten(0, -2), target.long().flatten())
    return None
