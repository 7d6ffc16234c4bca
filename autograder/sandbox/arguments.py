"""What a student's function does to its arguments in place, carried back to the test's own.

Each kind of value has a way to read its state as plain data, and a way to put that back.
"""

import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

_MOST_HOOKS = 100


class _Kind(NamedTuple):
    read: Callable[[Any], Any]
    write: Callable[[Any, Any], object]


def _refill(container: Any, state: Any) -> None:
    container.clear()
    (container.extend if isinstance(container, list) else container.update)(state)


def _array_of(tensor: Any) -> Any:
    return tensor.detach().numpy()


def _read_module(module: Any) -> Any:
    tensors = {name: _array_of(tensor) for name, tensor in module.state_dict().items()}
    return [tensors, [len(part._forward_hooks) for part in module.modules()]]


def _write_module(module: Any, state: Any) -> None:
    """A hook that was left on comes back as one that does nothing, so a test can count them."""
    arrays, hooks = state
    module.load_state_dict({name: sys.modules["torch"].as_tensor(x) for name, x in arrays.items()})
    for part, count in zip(module.modules(), hooks, strict=False):
        for _ in range(len(part._forward_hooks), min(count, _MOST_HOOKS)):
            part.register_forward_hook(lambda *_: None)


_CONTAINER = _Kind(lambda container: container, _refill)
_ARRAY = _Kind(lambda array: array, np.copyto)
_GENERATOR = _Kind(
    lambda rng: rng.bit_generator.state,
    lambda rng, state: setattr(rng.bit_generator, "state", state),
)
_TENSOR = _Kind(_array_of, lambda tensor, state: np.copyto(_array_of(tensor), state))
_MODULE = _Kind(_read_module, _write_module)


def _kind_of(value: Any) -> _Kind | None:
    kinds: dict[Any, _Kind] = {
        list | dict | set: _CONTAINER,
        np.ndarray: _ARRAY,
        np.random.Generator: _GENERATOR,
    }
    if torch := sys.modules.get("torch"):
        kinds |= {torch.Tensor: _TENSOR, torch.nn.Module: _MODULE}
    return next((kind for cls, kind in kinds.items() if isinstance(value, cls)), None)


def state_of(value: Any) -> Any:
    kind = _kind_of(value)
    return kind.read(value) if kind else None


def fingerprint(value: Any) -> bytes | None:
    """Differs once the value has changed. None for a state that is not plain data."""
    with suppress(Exception):
        return pickle.dumps(state_of(value), protocol=5)
    return None


def write_back(value: Any, state: Any) -> None:
    if kind := _kind_of(value):
        try:
            kind.write(value, state)
        except Exception:
            raise ValueError("it changed the shape or the type of its argument") from None
