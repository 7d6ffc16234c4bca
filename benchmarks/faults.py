"""Faults from public reports, each rebuilt in a small classifier of the digits.

A case keeps the report's mistake, not its model. The rules were written with these in view.
faults_aside.py has those that were held aside.
"""

from collections.abc import Callable
from fnmatch import fnmatch
from typing import Any, NamedTuple

import torch
from decoder import WIDTH, Decoder, Experts, adapted, normal, pretrained
from torch import Tensor, nn
from torch.nn.utils.parametrizations import weight_norm
from zoo import Block, Build, Rows, batch_norm, convnet, he, mlp, resnet

Spoil = Callable[[Tensor], Any]


class Fault(NamedTuple):
    report: str  # on GitHub
    what: str
    build: Build
    tensors: str  # those at fault, as patterns with spaces between
    spoil: Spoil | None = None  # what is done to each, if `build` has not done it

    def covers(self, name: str) -> bool:
        return any(fnmatch(name, pattern) for pattern in self.tensors.split())

    def model(self, seed: int) -> nn.Module:
        torch.manual_seed(seed)
        model = self.build()
        for name, tensor in [*model.named_parameters(), *model.named_buffers()]:
            if self.spoil and self.covers(name):
                self.spoil(tensor.detach())
        return model


def zero(tensor: Tensor) -> None:
    tensor.zero_()


def nan(tensor: Tensor) -> None:
    tensor.fill_(torch.nan)


def garbage(tensor: Tensor) -> None:
    """Any bits at all, as memory that held something else can have."""
    bits = torch.randint(-(2**31), 2**31, tensor.shape, dtype=torch.int32)
    tensor.copy_(bits.view(torch.float32))


def two_shards(tensor: Tensor) -> None:
    first, second = tensor.chunk(2)
    second.copy_(first)


def bf16_outliers(tensor: Tensor) -> None:
    tensor.normal_(std=0.02).masked_fill_(torch.rand(tensor.shape) < 0.004, -2)


def unbracketed_xavier(tensor: Tensor) -> None:
    tensor.normal_(std=(2 / tensor.shape[1] + tensor.shape[0]) ** 0.5)


def summed_fans(tensor: Tensor) -> None:
    tensor.normal_(std=(2 / sum(tensor.shape)) ** 0.5)


def copied_units(tensor: Tensor) -> None:
    half = len(tensor) // 2
    tensor[half:] = tensor[torch.randint(half, (half,))]


def new_rows(tensor: Tensor) -> None:
    tensor[-4:].normal_(std=0.02)


def experts() -> nn.Module:
    return Decoder(Experts)


class Pooled(nn.Module):
    """Weighs an image's rows by attention, from two bare parameters."""

    def __init__(self) -> None:
        super().__init__()
        self.embed, self.head = nn.Linear(8, WIDTH), nn.Linear(8 * WIDTH, 10)
        self.vector, self.scaling = normal(WIDTH, std=0.05), normal(WIDTH, std=0)

    def forward(self, images: Tensor) -> Any:
        rows = self.embed(images[:, 0]).tanh()
        shares = (rows * nn.functional.softplus(self.scaling) @ self.vector).softmax(1)
        return self.head((8 * shares[..., None] * rows).flatten(1))


class Cosine(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.weight = normal(64, 10, std=0.1)

    def forward(self, x: Tensor) -> Any:
        return x @ self.weight / self.weight.square().sum(0).sqrt()


class Gated(nn.Sequential):
    def forward(self, x: Tensor) -> Any:
        return x + super().forward(x) * x  # type: ignore[no-untyped-call]


def inserted(middle: nn.Module) -> nn.Module:
    return nn.Sequential(nn.Flatten(), nn.Linear(64, 64), middle, nn.ReLU(), nn.Linear(64, 10))


def tanh_gate() -> nn.Module:
    first, second = (nn.Linear(64, 64, bias=False) for _ in range(2))
    return inserted(Gated(first, nn.ReLU(), second, nn.Tanh()))


def weight_normed() -> nn.Module:
    model = convnet(14)
    for layer in model.modules():
        if isinstance(layer, nn.Conv2d):
            weight_norm(layer)
    return model


def residual_convnet() -> nn.Module:
    def conv() -> nn.Module:
        return nn.Conv2d(12, 12, 3, padding=1)

    blocks = (Block(conv(), nn.ReLU(), conv()) for _ in range(5))
    return nn.Sequential(nn.Conv2d(1, 12, 3, padding=1), *blocks, nn.Flatten(), nn.Linear(768, 10))


def negative_scores() -> nn.Module:
    """A trained model whose scores all lie far below 0, as GPT-2's do."""
    model = pretrained()
    with torch.no_grad():
        model.norm = nn.Sequential(model.norm, nn.ConstantPad1d((0, 1), 10.0))  # type: ignore[assignment]
        rows = nn.functional.pad(model.head.weight, (0, 1), value=-1.0)
        model.head.weight = nn.Parameter(rows)
    return model


# fmt: off
FAULTS = [
    Fault("huggingface/transformers#45902", "rotary buffer holds garbage", Decoder, "*inv_freq", garbage),
    Fault("huggingface/transformers#34234", "rotary buffer holds zeros", Decoder, "*inv_freq", zero),
    Fault("gordicaleksa/pytorch-GAT#11", "NaN in a bare attention vector", Pooled, "vector", nan),
    Fault("huggingface/transformers#46002", "NaN in a trained model's new head", pretrained, "head.weight", nan),
    Fault("google-research/timesfm#342", "a scale from torch.empty", Pooled, "scaling", garbage),
    Fault("flagos-ai/FlagPerf#683", "RMSNorm gains from torch.empty", Decoder, "*norm*.weight", garbage),
    Fault("pvjosue/pytorch_convNd#4", "convolutions' biases never set", lambda: convnet(3), "[024].bias", garbage),
    Fault("amirhfarzaneh/lsoftmax-pytorch#7", "zeros in a head that divides by their norm", lambda: nn.Sequential(nn.Flatten(), nn.Linear(64, 64), nn.ReLU(), Cosine()), "3.weight", zero),
    Fault("ultralytics/ultralytics#14829", "NaN in batch norm's statistics", lambda: mlp(3, None, batch_norm, nn.ReLU), "*running_*", nan),
    Fault("pytorch/pytorch#112012", "every parameter zero after to_empty", Decoder, "*weight", zero),
    Fault("Guitaricet/relora#18", "both of LoRA's matrices zero", adapted, "*.a.weight *.b.weight", zero),
    Fault("yz93/LAVT-RIS#25", "both layers of a gate zero", tanh_gate, "2.?.weight", zero),
    Fault("google-research/timesfm#481", "RMSNorm gains zero", Decoder, "layers.*norm?.weight", zero),
    Fault("tensorflow/models#1529", "every weight zero", lambda: mlp(3, he), "*weight", zero),
    Fault("llmmanorg/llmman#151", "gains near 0, meant for 1 + gain", Decoder, "*norm*.weight", lambda t: t.normal_(std=0.01)),
    Fault("NVIDIA/Megatron-LM#5845", "experts never loaded, so zero", experts, "*.up *.down", zero),
    Fault("modelscope/ms-swift#7944", "two shards share a seed", Decoder, "*.[qkv].weight *.gate.weight *.up.weight", two_shards),
    Fault("allenai/OLMo-core#307", "a table's shards share a seed", Decoder, "embed.weight", two_shards),
    Fault("soumith/net2net.torch#3", "units copied without noise", lambda: mlp(3, he), "3.weight", copied_units),
    Fault("HomericIntelligence/Mnemosyne#1987", "weights filled with one number", lambda: convnet(3), "*weight", lambda t: t.fill_(0.05)),
    Fault("pytorch/torchtitan#2269", "0.4% of the weights at -2", Decoder, "embed.* head.* *.attention.?.* *.mlp.*", bf16_outliers),
    Fault("huggingface/transformers#26441", "a head of variance 1", Decoder, "head.weight", nn.init.normal_),
    Fault("PaddlePaddle/PaddleFleet#991", "a router drawn at the wrong scale", experts, "*.router", lambda t: t.uniform_(-3, 3)),
    Fault("mlverse/torch#555", "Xavier's formula without brackets", lambda: mlp(3, he), "*weight", unbracketed_xavier),
    Fault("LeelaChessZero/lczero-training#43", "a kernel's fans summed", residual_convnet, "*.[02].weight 0.weight", summed_fans),
    Fault("NVIDIA/Megatron-LM#848", "attention scaled wrongly", lambda: Decoder(scale=16), "*.[qk].weight"),
    Fault("mukul-rathi/deep-learning-tutorials#2", "an LSTM's gates saturated", lambda: Rows(nn.LSTM(32, 32, batch_first=True)), "reader.weight*", lambda t: t.normal_(std=3)),
    Fault("huggingface/transformers#8472", "new tokens outscore trained ones", negative_scores, "head.weight", new_rows),
    Fault("kuangliu/pytorch-cifar#28", "VGG's depth, with default weights", lambda: convnet(13), "*weight"),
    Fault("jik876/hifi-gan#145", "weight_norm keeps the default start", weight_normed, "*original0"),
    Fault("huangleiBuaa/ONI#1", "gain √2 in a ResNet without norms", lambda: resnet(16, he), "*.[13].weight"),
]
# fmt: on
