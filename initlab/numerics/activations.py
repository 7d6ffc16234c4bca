"""The activations known by name. Parameters take PyTorch's default values."""

import difflib
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, ndtr

from initlab.errors import ActivationError
from initlab.numerics.elementwise import AnyFunction, Array, as_elementwise

__all__ = ["ACTIVATION_NAMES", "Activation", "ActivationLike", "get_activation"]

_SELU_SCALE = 1.0507009873554805
_SELU_ALPHA = 1.6732632423543772


@dataclass(frozen=True)
class Activation:
    """A named function that acts on each entry of an array."""

    name: str
    _apply: Callable[[Array], Array] = field(repr=False)
    user_function: AnyFunction | None = field(default=None, repr=False)

    def __call__(self, z: ArrayLike) -> Array:
        return self._apply(np.asarray(z, dtype=float))


ActivationLike = str | Activation | AnyFunction


def _relu(z: Array) -> Array:
    return np.maximum(z, 0.0)


def _elu(z: Array, alpha: float = 1.0) -> Array:
    return _relu(z) + alpha * np.expm1(np.minimum(z, 0.0))


def _softplus(z: Array) -> Array:
    return np.logaddexp(0.0, z)


def _hardsigmoid(z: Array) -> Array:
    return np.clip(z / 6 + 0.5, 0.0, 1.0)


_FUNCTIONS: Mapping[str, Callable[[Array], Array]] = MappingProxyType(
    {
        "relu": _relu,
        "relu2": lambda z: _relu(z) ** 2,
        "relu3": lambda z: _relu(z) ** 3,
        "gelu": lambda z: z * ndtr(z),
        "silu": lambda z: z * expit(z),
        "elu": _elu,
        "selu": lambda z: _SELU_SCALE * _elu(z, _SELU_ALPHA),
        "mish": lambda z: z * np.tanh(_softplus(z)),
        "softplus": _softplus,
        "tanh": np.tanh,
        "sigmoid": expit,
        "identity": lambda z: z + 0.0,
        "relu6": lambda z: np.clip(z, 0.0, 6.0),
        "leaky_relu": lambda z: np.maximum(z, 0.01 * z),
        "prelu": lambda z: np.maximum(z, 0.25 * z),
        "celu": _elu,  # the same function while alpha is 1
        "gelu_tanh": lambda z: z * expit(np.sqrt(8 / np.pi) * (z + 0.044715 * z**3)),
        "quick_gelu": lambda z: z * expit(1.702 * z),
        "hardswish": lambda z: z * _hardsigmoid(z),
        "hardsigmoid": _hardsigmoid,
        "hardtanh": lambda z: np.clip(z, -1.0, 1.0),
        "softsign": lambda z: z / (1 + np.abs(z)),
        "hardshrink": lambda z: np.where(np.abs(z) > 0.5, z, 0.0),
        "softshrink": lambda z: z - np.clip(z, -0.5, 0.5),
        "tanhshrink": lambda z: z - np.tanh(z),
        "logsigmoid": lambda z: -_softplus(-z),
    }
)
ACTIVATION_NAMES = tuple(_FUNCTIONS)

# A gated unit multiplies one number by this function of another.
_GATES = MappingProxyType({"glu": "sigmoid", "reglu": "relu", "geglu": "gelu", "swiglu": "silu"})


def _plain(name: str) -> str:
    """Drop what varies between spellings: LeakyReLU, leaky-relu, relu^2, relu²."""
    return re.sub(r"[\s_^*-]", "", name.casefold()).translate(str.maketrans("²³", "23"))


_SPELLINGS = MappingProxyType(
    {_plain(name): name for name in ACTIVATION_NAMES}
    | {"swish": "silu", "linear": "identity", "logistic": "sigmoid", "squaredrelu": "relu2"}
)


def gated_unit(activation: ActivationLike) -> tuple[str, str] | None:
    """Its name and its gate's, if it is a gated unit's name, `nn.GLU()` or `F.glu`."""
    if isinstance(activation, str) and (name := _plain(activation)) in _GATES:
        return name, _GATES[name]
    nn = sys.modules.get("torch.nn")
    if nn and (
        isinstance(activation, nn.GLU) or activation is nn.GLU or activation is nn.functional.glu
    ):
        return "glu", _GATES["glu"]
    return None


def get_activation(activation: ActivationLike) -> Activation:
    """Look up a name, in any letter case, or wrap a function of arrays, tensors or numbers."""
    if isinstance(activation, Activation):
        return activation
    if gated := gated_unit(activation):
        raise ActivationError(
            f"{gated[0]} is a gated unit, a function of two numbers. `activation_profile` judges "
            f"it. Here, give its gate: {gated[1]}."
        )
    if isinstance(activation, str):
        name = _known_name(activation)
        return Activation(name, _FUNCTIONS[name])
    if not callable(activation):
        raise ActivationError(f"An activation is a name or a function, not {activation!r:.60}.")
    name = getattr(activation, "__name__", "<lambda>").replace("<lambda>", "the function")
    if sys.modules.get("torch"):  # Otherwise it is no function of tensors.
        from initlab.pytorch.functions import for_arrays

        activation, name = for_arrays(activation, name)
    return Activation(name, as_elementwise(activation, name), activation)


def _known_name(spelling: str) -> str:
    plain = _plain(spelling)
    if plain in _SPELLINGS:
        return _SPELLINGS[plain]
    close = dict.fromkeys(
        _SPELLINGS.get(key, key) for key in difflib.get_close_matches(plain, [*_SPELLINGS, *_GATES])
    )
    guess = f" Did you mean {' or '.join(close)}?" if close else ""
    known = ", ".join(sorted([*ACTIVATION_NAMES, *_GATES]))
    raise ActivationError(f"Unknown activation {spelling!r}.{guess} The known names are {known}.")
