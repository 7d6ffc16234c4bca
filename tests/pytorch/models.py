"""Models that the tests of check_model share."""

import torch
from torch import nn

from benchmarks.zoo import Block, drawn, he, mlp, scaled


def batch(*shape):
    return torch.randn(shape or (32, 64))


def tokens():
    return torch.randint(200, (8, 12))


class Wired(nn.Module):
    """The given layers, joined by a function of the model and its inputs."""

    def __init__(self, wiring, **layers):
        super().__init__()
        self.wiring = wiring
        for name, layer in layers.items():
            setattr(self, name, layer)

    def forward(self, *inputs, **named):
        return self.wiring(self, *inputs, **named)


def functional(activation, depth, draw=None, bias=0.0):
    def wiring(model, x):
        for layer in model.layers:
            x = activation(layer(x))
        return model.head(x)

    layers = nn.ModuleList(nn.Linear(64, 64) for _ in range(depth))
    return drawn(Wired(wiring, layers=layers, head=nn.Linear(64, 10)), draw, bias)


def zeroed(layer):
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def lora(first, second):
    base = nn.Linear(64, 64).requires_grad_(False)
    return Wired(
        lambda m, x: m.head((m.base(x) + m.b(m.a(x))).relu()),
        base=base,
        a=first(nn.Linear(64, 4, bias=False)),
        b=second(nn.Linear(4, 64, bias=False)),
        head=nn.Linear(64, 10),
    )


def tied(spread, by_module):
    def wiring(m, x):
        hidden = m.norm(m.block(m.embed(x)))
        return m.head(hidden) if by_module else hidden @ m.embed.weight.T

    embed, head = nn.Embedding(200, 64), nn.Linear(64, 200, bias=False)
    head.weight = nn.init.normal_(embed.weight, std=spread)
    block = Block(nn.LayerNorm(64), nn.Linear(64, 64), nn.GELU(), nn.Linear(64, 64))
    return Wired(wiring, embed=embed, block=block, norm=nn.LayerNorm(64), head=head)


def attention(divisor):
    def wiring(m, x):
        scores = m.q(x) @ m.k(x).mT / divisor
        future = torch.ones_like(scores, dtype=torch.bool).triu(1)
        return m.head(x + scores.masked_fill(future, -torch.inf).softmax(-1) @ x)

    layers = {name: drawn(nn.Linear(64, 64), he) for name in "qk"}
    return Wired(wiring, **layers, head=nn.Linear(64, 10))


def fused_attention(draw, **options):
    def wiring(m, x):
        query, key = (layer(x).unflatten(-1, (2, 32)).transpose(1, 2) for layer in (m.q, m.k))
        mixed = nn.functional.scaled_dot_product_attention(query, key, key, **options)
        return m.head(x + mixed.transpose(1, 2).flatten(2))

    layers = {name: drawn(nn.Linear(64, 64), draw) for name in "qk"}
    return Wired(wiring, **layers, head=nn.Linear(64, 10))


def one_layer_scaled(factor):
    return scaled(mlp(10, he), "11.weight", factor)
