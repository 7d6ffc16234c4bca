"""A pre-norm transformer with RMSNorm, SwiGLU, rotary positions and QK-norm, and no biases."""

import torch
from torch import Tensor, nn
from torch.nn import functional

__all__ = ["HEAD_SIZE", "TOKENS", "Block", "LanguageModel"]

TOKENS = 128  # one for each ASCII character
HEAD_SIZE = 16  # A wider model has more attention heads, not larger ones.


def norm(x: Tensor) -> Tensor:
    return functional.rms_norm(x, x.shape[-1:], eps=1e-6)


def rotate(x: Tensor) -> Tensor:
    """Turn each pair of entries by an angle that grows with the token's position."""
    speeds = 10_000 ** -(torch.arange(0, HEAD_SIZE, 2) / HEAD_SIZE)
    angles = torch.outer(torch.arange(x.shape[-2]), speeds)
    cos, sin = angles.cos(), angles.sin()
    first, second = x.chunk(2, dim=-1)
    return torch.cat([first * cos - second * sin, first * sin + second * cos], dim=-1)


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, width, bias=False)
        self.key = nn.Linear(width, width, bias=False)
        self.value = nn.Linear(width, width, bias=False)
        self.out = nn.Linear(width, width, bias=False)
        self.gate = nn.Linear(width, 2 * width, bias=False)
        self.up = nn.Linear(width, 2 * width, bias=False)
        self.down = nn.Linear(2 * width, width, bias=False)

    def forward(self, stream: Tensor) -> Tensor:
        x = norm(stream)
        query, key, value = (
            layer(x).unflatten(-1, (-1, HEAD_SIZE)).transpose(1, 2)
            for layer in (self.query, self.key, self.value)
        )
        mixed = functional.scaled_dot_product_attention(
            rotate(norm(query)), rotate(norm(key)), value, is_causal=True
        )
        stream = stream + self.out(mixed.transpose(1, 2).flatten(2))
        x = norm(stream)
        output: Tensor = stream + self.down(functional.silu(self.gate(x)) * self.up(x))
        return output


class LanguageModel(nn.Module):
    """Scores every character that might come next, at each position of each row of tokens."""

    def __init__(self, width: int = 64, blocks: int = 4) -> None:
        super().__init__()
        self.table = nn.Embedding(TOKENS, width)
        self.blocks = nn.Sequential(*(Block(width) for _ in range(blocks)))
        self.head = nn.Linear(width, TOKENS, bias=False)

    def forward(self, tokens: Tensor) -> Tensor:
        scores: Tensor = self.head(norm(self.blocks(self.table(tokens))))
        return scores
