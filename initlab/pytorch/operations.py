"""What PyTorch's functions do, by name. No rule looks at the class of a layer."""

import math
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

import torch
from torch import Tensor

from initlab.pytorch.trace import Guess, Role

__all__: list[str] = []


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


CONVOLUTIONS = _names("conv1d conv2d conv3d")
TRANSPOSED = _names("conv_transpose1d conv_transpose2d conv_transpose3d")
RECURRENT = _names("lstm gru rnn_tanh lstm_cell gru_cell rnn_tanh_cell")
TABLES = _names("embedding embedding_bag")
# These are steps whatever they are given. The rest are steps only when given the signal.
LAYERS = CONVOLUTIONS | TRANSPOSED | RECURRENT | TABLES | {"linear", "addmm"}
CONTRACTIONS = _names("matmul rmatmul mm bmm baddbmm einsum bilinear grouped_mm")
NORMS = _names("layer_norm rms_norm batch_norm group_norm instance_norm")
PRODUCTS = _names("mul rmul imul multiply div truediv itruediv")
SUMS = _names("add radd iadd")
MULTIPLYING = LAYERS | CONTRACTIONS | PRODUCTS | _names("masked_fill where outer")
SOFTMAXES = _names("softmax log_softmax")

# The sign of a norm that is written out by hand.
NORMALIZING = NORMS | _names("rsqrt sqrt std")
# What comes out of these steers the signal, and does not carry it.
GATES = _names("softmax sigmoid hardsigmoid")
# These take only a type or a shape from their other arguments.
COPIES = _names("to type_as expand_as view_as reshape_as")

# Each activation has next to no slope at or beyond these two inputs.
LIVE_RANGES = MappingProxyType(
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
BOUNDED = ("tanh", "sigmoid")


def tensors_read(name: str, tensors: list[Tensor]) -> list[Tensor]:
    """Those of a function's tensors whose values it reads."""
    if name.endswith("_like") or name.startswith("new_"):
        return []
    return tensors[:1] if name in COPIES else tensors


def without_dropout(
    name: str, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """The arguments, with the rate at 0 if the function has dropout inside it."""
    if name == "scaled_dot_product_attention":
        if len(args) > 4:
            return (*args[:4], 0.0, *args[5:]), kwargs
        return args, kwargs | {"dropout_p": 0.0}
    if name in RECURRENT:  # The rate is their one float.
        return tuple(0.0 if isinstance(arg, float) else arg for arg in args), kwargs
    return args, kwargs


def role(name: str, tensors: list[Tensor], has_signal: bool) -> Role | None:
    """The part that a weight plays in the function, if the function applies one."""
    if name in TABLES:
        return "table"
    if name in LAYERS or (has_signal and name in CONTRACTIONS):
        return "matrix"
    if has_signal and name == "getitem" and tensors[0].dim() == 2 and tensors[-1].dim() > 1:
        return None if tensors[-1].is_floating_point() else "table"
    return "gain" if has_signal and (name in NORMS or name in PRODUCTS) else None


def fan_in(name: str, weight: Tensor, signal: Tensor, result: Tensor) -> float | None:
    """How many inputs each output sums."""
    if name in CONVOLUTIONS:
        return math.prod(weight.shape[1:])
    if name in TRANSPOSED:
        # Each input is spread over the kernel, and over the outputs of its group.
        return max(1.0, signal.numel() * math.prod(weight.shape[1:]) / result.numel())
    if name == "linear" or name in RECURRENT:
        return weight.shape[-1]
    return signal.shape[-1] if signal.dim() and signal.shape[-1] in weight.shape[-2:] else None


def guess(name: str, args: Sequence[Any], kwargs: Mapping[str, Any], loss: Any) -> Guess | None:
    """What guessing would cost, if this function is a plain mean of one of the usual losses."""
    if kwargs.get("reduction") != "mean" or len(args) < 2 or not args[0].dim():
        return None
    if name in ("cross_entropy", "nll_loss"):
        return Guess(loss.item(), math.log(args[0].shape[min(1, args[0].dim() - 1)]), True)
    if name.startswith("binary_cross_entropy"):
        return Guess(loss.item(), math.log(2), False)
    if name == "mse_loss":
        return Guess(loss.item(), float(torch.var(args[1].detach().float(), correction=0)), False)
    return None
