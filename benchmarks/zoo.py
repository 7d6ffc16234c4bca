"""Small models of the digits, soundly and badly started, for calibration.py.

Each takes images of 1 × 8 × 8 and returns ten scores. The libraries' models are built from
their configurations, at a small size, and keep their own start unless a case says otherwise.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

Build = Callable[[], nn.Module]
Draw = Callable[[Tensor], Any]
he: Draw = partial(nn.init.kaiming_normal_, nonlinearity="relu")
lecun: Draw = partial(nn.init.kaiming_normal_, nonlinearity="linear")


def drawn(model: nn.Module, draw: Draw | None, bias: float = 0.0) -> nn.Module:
    for layer in model.modules():
        if draw and isinstance(layer, nn.Linear | nn.Conv2d):
            draw(layer.weight)
            if layer.bias is not None:
                nn.init.constant_(layer.bias, bias)
    return model


def mlp(
    depth: int, draw: Draw | None = None, *after: Build, bias: float = 0.0, width: int = 64
) -> nn.Module:
    layers: list[nn.Module] = [nn.Flatten()]
    for index in range(depth):
        layers += [
            nn.Linear(width if index else 64, width),
            *(make() for make in after or [nn.ReLU]),
        ]
    return drawn(nn.Sequential(*layers, nn.Linear(width, 10)), draw, bias)


def convnet(depth: int, draw: Draw | None = None, *after: Build) -> nn.Module:
    layers: list[nn.Module] = []
    for index in range(depth):
        layers += [
            nn.Conv2d(12 if index else 1, 12, 3, padding=1),
            *(m() for m in after or [nn.ReLU]),
        ]
    return drawn(nn.Sequential(*layers, nn.Flatten(), nn.Linear(12 * 64, 10)), draw)


class Block(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        branch: Tensor = super().forward(x)  # type: ignore[no-untyped-call]
        return x + branch


def resnet(blocks: int, draw: Draw | None, *, zero: bool = False, norm: bool = False) -> nn.Module:
    def block() -> Block:
        first = nn.LayerNorm(64) if norm else nn.Identity()
        return Block(first, nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 64))

    body = [block() for _ in range(blocks)]
    end = nn.LayerNorm(64) if norm else nn.Identity()
    model = drawn(
        nn.Sequential(nn.Flatten(), nn.Linear(64, 64), *body, end, nn.Linear(64, 10)), draw
    )
    for branch in body if zero else []:
        nn.init.zeros_(branch[-1].get_parameter("weight"))
    return model


class Rows(nn.Module):
    """Reads an image a row at a time."""

    def __init__(self, reader: nn.Module) -> None:
        super().__init__()
        self.embed, self.reader, self.head = nn.Linear(8, 32), reader, nn.Linear(8 * 32, 10)

    def forward(self, images: Tensor) -> Any:
        read = self.reader(self.embed(images[:, 0]))
        return self.head((read[0] if isinstance(read, tuple) else read).flatten(1))


def encoder(layers: int, *, norm_first: bool) -> nn.Module:
    layer = nn.TransformerEncoderLayer(32, 2, 64, batch_first=True, norm_first=norm_first)
    return Rows(nn.TransformerEncoder(layer, layers, enable_nested_tensor=False))


class Published(nn.Module):
    """A model from Hugging Face's `transformers`. A language model gets the rows as embeddings."""

    def __init__(self, name: str, **settings: Any) -> None:
        import transformers

        super().__init__()
        transformers.logging.set_verbosity_error()
        kind = getattr(transformers, name)
        self.net = kind(kind.config_class(num_labels=10, **settings))
        self.embed = nn.Linear(8, 32) if "Sequence" in name else None
        if self.embed:
            nn.init.normal_(self.embed.weight, std=0.02)
            nn.init.zeros_(self.embed.bias)

    def forward(self, images: Tensor) -> Any:
        if self.embed:
            return self.net(inputs_embeds=self.embed(images[:, 0])).logits
        return self.net(images).logits


def language(family: str, **settings: Any) -> nn.Module:
    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "vocab_size": 8}
    tokens = {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 1}
    return Published(f"{family}ForSequenceClassification", **sizes, **tokens, **settings)


def vision(family: str, **settings: Any) -> nn.Module:
    return Published(f"{family}ForImageClassification", num_channels=1, **settings)


def vit(**settings: Any) -> nn.Module:
    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2}
    return vision("ViT", image_size=8, patch_size=4, intermediate_size=64, **sizes, **settings)


def scaled(model: nn.Module, name: str, factor: float) -> nn.Module:
    model.get_parameter(name).data *= factor
    return model


def constant(value: float) -> Draw:
    return partial(nn.init.constant_, val=value)


def batch_norm() -> nn.Module:
    return nn.BatchNorm1d(64)


OWN: dict[str, Build] = {
    "dense 2, default": lambda: mlp(2),
    "dense 4, default": lambda: mlp(4),
    "dense 6, default": lambda: mlp(6),
    "dense 8, default": lambda: mlp(8),
    "dense 12, default": lambda: mlp(12),
    "dense 20, default": lambda: mlp(20),
    "dense 20, default, dropout": lambda: mlp(20, None, nn.ReLU, partial(nn.Dropout, 0.02)),
    "dense 3, default, dropout": lambda: mlp(3, None, nn.ReLU, partial(nn.Dropout, 0.2)),
    "dense 10, He": lambda: mlp(10, he),
    "dense 20, He": lambda: mlp(20, he),
    "dense 10, Xavier": lambda: mlp(10, nn.init.xavier_normal_),
    "dense 24, Xavier": lambda: mlp(24, nn.init.xavier_normal_),
    "dense 6, N(0, 1)": lambda: mlp(6, nn.init.normal_),
    "dense 6, uniform on (0, 1)": lambda: mlp(6, nn.init.uniform_),
    "dense 6, N(0, 0.01²)": lambda: mlp(6, partial(nn.init.normal_, std=0.01)),
    "dense 3, zeros": lambda: mlp(3, nn.init.zeros_),
    "dense 3, constant": lambda: mlp(3, constant(0.02)),
    "dense 4, He, biases -3": lambda: mlp(4, he, bias=-3),
    "dense 4, He, last layer × 100": lambda: scaled(mlp(4, he), "9.weight", 100),
    "dense 4, He, last layer zero": lambda: scaled(mlp(4, he), "9.weight", 0),
    "dense 8, He, one layer zero": lambda: scaled(mlp(8, he), "7.weight", 0),
    "dense 4, He, NaN": lambda: scaled(mlp(4, he), "3.weight", torch.nan),
    "tanh 20, Xavier": lambda: mlp(20, nn.init.xavier_normal_, nn.Tanh),
    "tanh 8, N(0, 1)": lambda: mlp(8, nn.init.normal_, nn.Tanh),
    "sigmoid 1, default": lambda: mlp(1, None, nn.Sigmoid),
    "sigmoid 8, default": lambda: mlp(8, None, nn.Sigmoid),
    "SELU 16, LeCun": lambda: mlp(16, lecun, nn.SELU),
    "GELU 12, He": lambda: mlp(12, he, nn.GELU),
    "GELU 12, default": lambda: mlp(12, None, nn.GELU),
    "SiLU 24, default": lambda: mlp(24, None, nn.SiLU),
    "batch norm 8": lambda: mlp(8, None, batch_norm, nn.ReLU),
    "batch norm 24": lambda: mlp(24, None, batch_norm, nn.ReLU),
    "batch norm 50": lambda: mlp(50, None, batch_norm, nn.ReLU),
    "layer norm 12": lambda: mlp(12, None, partial(nn.LayerNorm, 64), nn.ReLU),
    "conv 3, default": lambda: convnet(3),
    "conv 12, He": lambda: convnet(12, he),
    "conv 16, default": lambda: convnet(16),
    "conv 8, batch norm": lambda: convnet(8, None, partial(nn.BatchNorm2d, 12), nn.ReLU),
    "residual 16, default": lambda: resnet(16, None),
    "residual 16, He": lambda: resnet(16, he),
    "residual 16, He, zero branches": lambda: resnet(16, he, zero=True),
    "residual 16, He, layer norm": lambda: resnet(16, he, norm=True),
    "LSTM 2": lambda: Rows(nn.LSTM(32, 32, 2, batch_first=True)),
    "GRU 2": lambda: Rows(nn.GRU(32, 32, 2, batch_first=True)),
    "encoder 4, pre-norm": lambda: encoder(4, norm_first=True),
    "encoder 4, post-norm": lambda: encoder(4, norm_first=False),
}
STAGES = {"hidden_sizes": [16, 32], "depths": [2, 2]}
PUBLISHED: dict[str, Build] = {
    "GPT-2": lambda: language("GPT2"),
    "BERT": lambda: language("Bert", intermediate_size=64),
    "ALBERT": lambda: language("Albert", intermediate_size=64, embedding_size=32),
    "Llama": lambda: language("Llama", intermediate_size=64),
    "GPT-NeoX": lambda: language("GPTNeoX", intermediate_size=64),
    "ViT": vit,
    "ResNet": lambda: vision("ResNet", embedding_size=16, **STAGES),
    "ConvNeXt": lambda: vision("ConvNext", num_stages=2, patch_size=2, **STAGES),
    "RegNet": lambda: vision("RegNet", embedding_size=16, groups_width=8, **STAGES),
    "BERT, spread 1": lambda: language("Bert", intermediate_size=64, initializer_range=1.0),
    "ViT, spread 1": lambda: vit(initializer_range=1.0),
    "ResNet, constant": lambda: drawn(
        vision("ResNet", embedding_size=16, **STAGES), constant(0.02)
    ),
}
