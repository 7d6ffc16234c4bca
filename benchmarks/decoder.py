"""A small transformer of today's kind that reads the digits as tokens, and parts to add to it."""

import copy
from collections.abc import Callable
from functools import cache
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from initlab.numerics.digits import split_digits

WIDTH, HEADS, TOKENS, VOCABULARY = 32, 2, 16, 256


@cache
def digits() -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The training images and labels, then the test images and labels."""
    data = split_digits()
    return (
        torch.tensor(data.train_inputs).reshape(-1, 1, 8, 8),
        torch.tensor(data.train_labels),
        torch.tensor(data.test_inputs).reshape(-1, 1, 8, 8),
        torch.tensor(data.test_labels),
    )


def train(model: nn.Module, adam: bool, steps: int, seed: int = 0) -> float:
    """Train on the digits, and return the accuracy on the test images."""
    images, labels, test_images, test_labels = digits()
    free = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = (
        torch.optim.Adam(free, 0.001, fused=True)
        if adam
        else torch.optim.SGD(free, 0.005, momentum=0.9, foreach=True)
    )
    torch.manual_seed(seed)
    for chosen in torch.randint(len(images), (steps, 32)):
        optimizer.zero_grad()
        loss = F.cross_entropy(model(images[chosen]), labels[chosen])
        if not loss.isfinite():
            return 0.0
        torch.autograd.backward(loss)
        optimizer.step()
    with torch.no_grad():
        accuracy = float((model.eval()(test_images).argmax(1) == test_labels).float().mean())
    model.train()
    return accuracy


def normal(*shape: int, std: float) -> nn.Parameter:
    return nn.Parameter(std * torch.randn(shape))


class RMSNorm(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(WIDTH))

    def forward(self, x: Tensor) -> Tensor:
        return self.weight * (x * torch.rsqrt(x.square().mean(-1, keepdim=True) + 1e-6))


class Attention(nn.Module):
    inv_freq: Tensor

    def __init__(self, scale: float | None) -> None:
        super().__init__()
        self.scale, size = scale, WIDTH // HEADS
        self.q, self.k, self.v, self.o = (nn.Linear(WIDTH, WIDTH, bias=False) for _ in range(4))
        self.register_buffer("inv_freq", 100 ** -(torch.arange(0, size, 2) / size), False)

    def forward(self, x: Tensor) -> Any:
        angles = torch.outer(torch.arange(TOKENS), self.inv_freq)

        def rotated(heads: Tensor) -> Tensor:
            a, b = heads.chunk(2, -1)
            cos, sin = angles.cos(), angles.sin()
            return torch.cat([a * cos - b * sin, a * sin + b * cos], -1)

        q, k, v = (
            m(x).unflatten(-1, (HEADS, -1)).transpose(1, 2) for m in (self.q, self.k, self.v)
        )
        mixed = F.scaled_dot_product_attention(rotated(q), rotated(k), v, scale=self.scale)
        return self.o(mixed.transpose(1, 2).flatten(2))


class SwiGLU(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gate, self.up = (nn.Linear(WIDTH, 2 * WIDTH, bias=False) for _ in range(2))
        self.down = nn.Linear(2 * WIDTH, WIDTH, bias=False)

    def forward(self, x: Tensor) -> Any:
        return self.down(F.silu(self.gate(x)) * self.up(x))


class Experts(nn.Module):
    """Four experts in two tensors. A router chooses two, or a table chooses one by position."""

    routes: Tensor | None

    def __init__(self, by_table: bool = False) -> None:
        super().__init__()
        self.router, self.router_bias = normal(4, WIDTH, std=0.05), normal(4, std=0)
        self.up, self.down = normal(4, WIDTH, WIDTH, std=0.1), normal(4, WIDTH, WIDTH, std=0.1)
        self.register_buffer("routes", torch.arange(TOKENS) % 4 if by_table else None)

    def forward(self, x: Tensor) -> Tensor:
        shares = F.linear(x, self.router, self.router_bias).softmax(-1)
        if self.routes is None:
            shares = shares * (shares >= shares.topk(2).values[..., 1:])
        else:
            shares = shares * F.one_hot(self.routes, 4)
        outputs = [F.silu(x @ self.up[e]) @ self.down[e] * shares[..., e, None] for e in range(4)]
        return torch.stack(outputs).sum(0)


class Layer(nn.Module):
    def __init__(self, mlp: nn.Module, scale: float | None) -> None:
        super().__init__()
        self.norm1, self.attention = RMSNorm(), Attention(scale)
        self.norm2, self.mlp = RMSNorm(), mlp

    def forward(self, x: Tensor) -> Any:
        x = x + self.attention(self.norm1(x))
        return x + self.mlp(self.norm2(x))


class Decoder(nn.Module):
    """Each patch of 2 × 2 pixels is a token. The first ten tokens also stand for the classes."""

    def __init__(
        self, mlp: Callable[[], nn.Module] = SwiGLU, tied: bool = False, scale: float | None = None
    ) -> None:
        super().__init__()
        self.embed = nn.Embedding(VOCABULARY, WIDTH)
        self.layers = nn.Sequential(Layer(mlp(), scale), Layer(mlp(), scale))
        self.norm, self.head = RMSNorm(), nn.Linear(WIDTH, VOCABULARY, bias=False)
        nn.init.normal_(self.embed.weight, std=0.05)
        if tied:
            self.head.weight = self.embed.weight

    def forward(self, images: Tensor) -> Any:
        inked = (F.pixel_unshuffle(images, 2).flatten(2) > 0).long()
        tokens = (inked * 2 ** torch.arange(4)[:, None]).sum(1) + 16 * torch.arange(TOKENS)
        return self.head(self.norm(self.layers(self.embed(tokens)).mean(1)))


class LoRA(nn.Module):
    def __init__(self, base: nn.Linear) -> None:
        super().__init__()
        self.base = base
        self.a = nn.Linear(base.in_features, 4, bias=False)
        self.b = nn.Linear(4, base.out_features, bias=False)
        nn.init.zeros_(self.b.weight)

    def forward(self, x: Tensor) -> Any:
        return self.base(x) + self.b(self.a(x))


@cache
def _pretrained(tied: bool) -> Decoder:
    with torch.random.fork_rng():
        torch.manual_seed(100)
        model = Decoder(tied=tied)
        train(model, adam=True, steps=400)
    model.zero_grad()
    return model


def pretrained(tied: bool = False) -> Decoder:
    return copy.deepcopy(_pretrained(tied))


def adapted(adapter: Callable[[nn.Linear], nn.Module] = LoRA) -> Decoder:
    """Trained and frozen, with adapters on its attention."""
    model = pretrained().requires_grad_(False)
    for layer in model.modules():
        if isinstance(layer, Attention):
            layer.add_module("q", adapter(layer.q))
            layer.add_module("v", adapter(layer.v))
    return model
