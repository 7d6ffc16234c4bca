"""Let a function of tensors, such as `nn.GELU()`, serve as an activation of NumPy arrays."""

import copy
import warnings
from typing import Any

import numpy as np
import torch
from torch import nn

from initlab.errors import ActivationError
from initlab.numerics.elementwise import AnyFunction

__all__: list[str] = []


def for_arrays(function: AnyFunction, name: str) -> tuple[AnyFunction, str]:
    """The function and its name. If it needs tensors, it gets them in double precision."""
    if isinstance(function, type) and issubclass(function, nn.Module):
        raise ActivationError(f"{name} is a class. Pass an instance of it: {name}().")
    if isinstance(function, nn.Module):
        return _on_tensors(copy.deepcopy(function).cpu().double()), type(function).__name__
    on_tensors = _on_tensors(function)
    needs_tensors = _takes(on_tensors, np.array([0.5])) and not (
        _takes(function, np.array([0.5])) or _takes(function, 0.5)
    )
    return on_tensors if needs_tensors else function, name


def _on_tensors(function: AnyFunction) -> AnyFunction:
    def apply(z: Any) -> Any:
        with torch.no_grad():
            result = function(torch.tensor(np.atleast_1d(z), dtype=torch.float64))
        return result.double().numpy()

    return apply


def _takes(function: AnyFunction, trial: Any) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            function(trial)
    except Exception:
        return False
    return True
