"""Lend a model out for one pass, and leave no mark on it or on the random state."""

import copy
import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

__all__: list[str] = []


@contextmanager
def untouched(model: nn.Module) -> Iterator[None]:
    """Inside, each module has a copy of its state, in which even frozen weights have gradients.

    `copy.deepcopy` would refuse some models, and a loss that names the model would miss the copy.
    """
    with ExitStack() as undo:
        undo.enter_context(torch.inference_mode(False))
        undo.enter_context(torch.enable_grad())
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())
        devices = {parameter.device for parameter in model.parameters()}
        undo.enter_context(torch.random.fork_rng([]))
        for device in devices - {torch.device("cpu")}:
            undo.enter_context(torch.random.fork_rng([device], device_type=device.type))
        if "torch._dynamo" in sys.modules:  # Otherwise nothing is compiled, and it loads slowly.
            undo.enter_context(torch.compiler.set_stance("force_eager"))
        copies: dict[int, Tensor] = {}
        for module in model.modules():
            state = vars(module)
            undo.callback(object.__setattr__, module, "__dict__", state)
            object.__setattr__(module, "__dict__", _copied(state, copies))
        yield


def _copied(value: Any, copies: dict[int, Tensor]) -> Any:
    """Containers and tensors are new, and a tensor that was shared is still shared."""
    if isinstance(value, Tensor):
        if id(value) not in copies:
            twin = value.detach().clone()
            if isinstance(value, nn.Parameter):
                twin = nn.Parameter(twin, requires_grad=twin.is_floating_point())
            copies[id(value)] = twin
        return copies[id(value)]
    if isinstance(value, dict):
        entries = copy.copy(value)
        for key, entry in value.items():
            entries[key] = _copied(entry, copies)
        return entries
    if type(value) is list:
        return [_copied(entry, copies) for entry in value]
    return value
