"""Lend a model out for one pass, and leave no mark on it or on the random state."""

import copy
import random
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

__all__: list[str] = []


@contextmanager
def same_random_state(model: nn.Module | None = None) -> Iterator[None]:
    """Whatever is drawn inside, Python, NumPy and PyTorch go on from where they were."""
    with ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())
        undo.enter_context(torch.random.fork_rng([]))
        devices = set() if model is None else {p.device for p in model.parameters()}
        for device in devices - {torch.device("cpu")}:
            undo.enter_context(torch.random.fork_rng([device], device_type=device.type))
        yield


@contextmanager
def untouched(model: nn.Module, values: Mapping[str, Tensor]) -> Iterator[None]:
    """Inside, each module has a copy of its state, in which even frozen weights have gradients.

    The copies of the tensors named in `values` hold those values. `copy.deepcopy` would refuse
    some models, and a loss that names the model would miss the copy.
    """
    with ExitStack() as undo:
        undo.enter_context(torch.inference_mode(False))
        undo.enter_context(torch.enable_grad())
        undo.enter_context(same_random_state(model))
        if "torch._dynamo" in sys.modules:  # Otherwise nothing is compiled, and it loads slowly.
            undo.enter_context(torch.compiler.set_stance("force_eager"))
        copies = {id(t): _twin(t, values.get(name, t)) for name, t in tensors_of(model).items()}
        for module in model.modules():
            state = vars(module)
            undo.callback(object.__setattr__, module, "__dict__", state)
            object.__setattr__(module, "__dict__", _copied(state, copies))
        yield


def tensors_of(model: nn.Module) -> dict[str, Tensor]:
    """Its parameters and buffers. A tied one goes by its first name."""
    return {**dict(model.named_parameters()), **dict(model.named_buffers())}


def _twin(tensor: Tensor, value: Tensor) -> Tensor:
    twin = value.detach().clone()
    if isinstance(tensor, nn.Parameter):
        return nn.Parameter(twin, requires_grad=twin.is_floating_point())
    return twin


def _copied(value: Any, copies: dict[int, Tensor]) -> Any:
    """Containers and tensors are new, and a tensor that was shared is still shared."""
    if isinstance(value, Tensor):
        if id(value) not in copies:
            copies[id(value)] = _twin(value, value)
        return copies[id(value)]
    if isinstance(value, dict):
        entries = copy.copy(value)
        for key, entry in value.items():
            entries[key] = _copied(entry, copies)
        return entries
    if type(value) is list:
        return [_copied(entry, copies) for entry in value]
    return value
