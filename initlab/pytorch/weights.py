"""What a layer's own parameters say, before any data has passed through them."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from initlab.pytorch.measures import spread_of

__all__: list[str] = []

_TRANSPOSED = (nn.ConvTranspose1d, nn.ConvTranspose2d, nn.ConvTranspose3d)
EMBEDDINGS = (nn.Embedding, nn.EmbeddingBag)


@dataclass(frozen=True)
class Weights:
    """The weights of a layer that sums its inputs. Of several matrices, the first."""

    spread: float
    fan_in: float
    bias: float  # the biases' spread
    identical: bool  # whether all units have the same weights

    @property
    def gain(self) -> float:
        """The spread, in units of 1/√fan-in. He's is √2."""
        return self.spread * math.sqrt(self.fan_in)


def layers_of(model: nn.Module) -> dict[str, nn.Module]:
    """The modules that have parameters of their own, or that normalize."""
    return {
        name: module
        for name, module in model.named_modules()
        if "parametrizations" not in name.split(".")
        and (own_parameters(module) or parametrize.is_parametrized(module) or is_norm(module))
    }


def own_parameters(module: nn.Module) -> dict[str, nn.Parameter]:
    return dict(module.named_parameters(recurse=False))


def is_norm(module: nn.Module) -> bool:
    # Model libraries write their own, with no class in common.
    return "Norm" in type(module).__name__ and not any(module.children())


def weights_of(module: nn.Module) -> Weights | None:
    if is_norm(module) or isinstance(module, EMBEDDINGS):
        return None
    named = (getattr(module, name, None) for name in _MATRIX_NAMES)
    matrix = next((m.detach() for m in named if isinstance(m, Tensor) and m.dim() > 1), None)
    if matrix is None or not matrix.numel():
        return None
    units = _units_by_group(module, matrix)
    fan_in = float(units.shape[2])
    if isinstance(module, _TRANSPOSED):
        fan_in /= math.prod(module.stride)  # Each output meets only some of the kernel's taps.
    bias = getattr(module, "bias", None)
    return Weights(
        spread=spread_of(matrix),
        fan_in=fan_in,
        bias=spread_of(bias) if isinstance(bias, Tensor) else 0.0,
        identical=units.shape[1] > 1 and units.equal(units[:, :1].expand_as(units)),
    )


_MATRIX_NAMES = ("weight", "in_proj_weight", "q_proj_weight", "weight_ih_l0", "weight_ih")


def _units_by_group(module: nn.Module, matrix: Tensor) -> Tensor:
    """The weights as (groups, units, inputs)."""
    groups = torch.unflatten(matrix, 0, (getattr(module, "groups", 1), -1))
    # The Conv1D of Hugging Face's GPT-2 is a dense layer, stored (in, out).
    if isinstance(module, _TRANSPOSED) or type(module).__name__ == "Conv1D":
        groups = groups.transpose(1, 2)
    return groups.flatten(2)
