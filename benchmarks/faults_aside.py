"""The third of the faults that were written before the rules, and first run after them."""

from typing import Any

import torch
from decoder import WIDTH, Decoder, Experts, adapted, normal, pretrained
from faults import Fault, Pooled, experts, inserted, nan, two_shards, zero
from torch import Tensor, nn
from zoo import Block, batch_norm, he, mlp


def pointers(tensor: Tensor) -> None:
    """Memory that held addresses: tiny numbers and zeros."""
    flat = tensor.zero_().view(-1)
    flat[0::4], flat[1::4] = 6.93e-18, 4.58e-41


def mostly_zeros(tensor: Tensor) -> None:
    kept = torch.rand(tensor.shape) < 0.02
    tensor.copy_(kept * 10 ** (-40 * torch.rand(tensor.shape) - 4))


def large_and_small(tensor: Tensor) -> None:
    tensor.copy_(torch.randn(tensor.shape).sign() * 10 ** (60 * torch.rand(tensor.shape) - 35))


def two_outliers(tensor: Tensor) -> None:
    tensor.normal_(std=0.002).view(-1)[torch.randint(tensor.numel(), (2,))] = -2


def swapped_norms() -> nn.Module:
    model = mlp(4, None, lambda: nn.LayerNorm(64), nn.ReLU)
    for layer in model.modules():
        if isinstance(layer, nn.LayerNorm):
            nn.init.zeros_(layer.weight)
            nn.init.ones_(layer.bias)
    return model


def zero_before_relu() -> nn.Module:
    return inserted(Block(nn.RMSNorm(64), nn.Linear(64, 64, bias=False), nn.ReLU()))


def upsampler() -> nn.Module:
    """Each transposed convolution is drawn as if its outputs were its inputs."""
    layers: list[nn.Module] = [nn.Flatten(), nn.Unflatten(1, (64, 1, 1))]
    for inputs, outputs in [(64, 256), (256, 64), (64, 16), (16, 4)]:
        layer = nn.ConvTranspose2d(inputs, outputs, 2, 2)
        he(layer.weight)
        nn.init.zeros_(layer.get_parameter("bias"))
        layers += [layer, nn.ReLU()]
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(4 * 16 * 16, 10))


class BareLoRA(nn.Module):
    def __init__(self, base: nn.Linear) -> None:
        super().__init__()
        self.base, self.a, self.b = base, normal(4, WIDTH, std=0.1), normal(WIDTH, 4, std=0)

    def forward(self, x: Tensor) -> Any:
        return self.base(x) + x @ self.a.T @ self.b.T * 2


# fmt: off
ASIDE = [
    Fault("Synthyra/FastPLMs#47", "rotary buffer holds tiny numbers", Decoder, "*inv_freq", pointers),
    Fault("pytorch/torchtitan#2450", "NaN in a router's bias", experts, "*router_bias", nan),
    Fault("huggingface/torchMoji#11", "attention vector up to 1e38", Pooled, "vector", lambda t: t.uniform_(0, 1e38)),
    Fault("huggingface/transformers#30374", "a new head of huge and tiny numbers", pretrained, "head.weight", large_and_small),
    Fault("mattiasegu/uncertainty_estimation_deep_learning#7", "dense layers never drawn", lambda: mlp(3), "*", mostly_zeros),
    Fault("NVIDIA-NeMo/Automodel#2991", "a routing table of zeros", lambda: Decoder(lambda: Experts(by_table=True)), "*routes", zero),
    Fault("nvidia-cosmos/cosmos-predict2.5#15", "LoRA's A wiped after it was drawn", lambda: adapted(BareLoRA), "*.a *.b", zero),
    Fault("lucidrains/deep-cross-attention#2", "a zero layer before a ReLU", zero_before_relu, "2.1.weight", zero),
    Fault("google/objax#94", "a norm's gain and bias swapped", swapped_norms, "2.* 5.* 8.* 11.*"),
    Fault("pytorch/examples#516", "batch norm's gains centred on 0", lambda: mlp(4, None, batch_norm, nn.ReLU), "[258].weight 11.weight", lambda t: t.normal_(std=0.02)),
    Fault("InternLM/InternLM#405", "row-parallel shards share a seed", Decoder, "*.o.weight *.down.weight", lambda t: two_shards(t.T)),
    Fault("pytorch/pytorch#155588", "two weights at 1,000 σ", Decoder, "*.down.weight", two_outliers),
    Fault("pytorch/torchtitan#2342", "a tied table of variance 1", lambda: Decoder(tied=True), "embed.weight", nn.init.normal_),
    Fault("AdaptInfer/Contextualized#33", "torch.rand for weights", lambda: mlp(4, he), "*weight", nn.init.uniform_),
    Fault("huggingface/transformers#29219", "loud new rows in a trained table", lambda: pretrained(tied=True), "embed.weight", lambda t: t[-4:].normal_(std=3)),
    Fault("facebookarchive/fbcunn#75", "VGG-19's depth, with Torch's default", lambda: mlp(18), "*weight"),
    Fault("Lasagne/Lasagne#858", "a transposed kernel's fans swapped", upsampler, "[2468].weight"),
]
# fmt: on
