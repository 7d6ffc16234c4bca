"""Published ways to start a language model, as spreads for our model's layers.

Every draw here is Gaussian. nanochat draws its blocks uniformly, and torchtitan cuts its head off
at three spreads.
"""

from collections.abc import Callable

from torch import nn

from initlab.language.model import LanguageModel

__all__ = ["STARTS", "start"]

# Takes the width, the number of blocks and this block's number from 1. Gives each layer's spread.
Spreads = Callable[[int, int, int], dict[str, float]]


def gpt_2(width: int, blocks: int, block: int) -> dict[str, float]:
    """As `GPT2PreTrainedModel._init_weights` in Hugging Face's transformers 5.27."""
    last = 0.02 / (2 * blocks) ** 0.5
    return _spreads(table=0.02, qkv=0.02, out=last, gate=0.02, up=0.02, down=last, head=0.02)


def torchtitan(width: int, blocks: int, block: int) -> dict[str, float]:
    """As `torchtitan/models/llama3/__init__.py` in pytorch/torchtitan at b5bcd76."""
    last = 0.02 / (2 * block) ** 0.5
    return _spreads(table=1, qkv=0.02, out=last, gate=0.02, up=last, down=last, head=width**-0.5)


def nanochat(width: int, blocks: int, block: int) -> dict[str, float]:
    """As `GPT.init_weights` in karpathy/nanochat at 92d63d4, whose `c_fc` is our gate and up."""
    usual = width**-0.5
    return _spreads(
        table=0.8, qkv=usual, out=0, gate=0.4 * usual, up=0.4 * usual, down=0, head=0.001
    )


def fan_in(width: int, blocks: int, block: int) -> dict[str, float]:
    """LeCun's rule for every layer."""
    usual = width**-0.5
    return _spreads(
        table=1, qkv=usual, out=usual, gate=usual, up=usual, down=usual / 2**0.5, head=usual
    )


def _spreads(qkv: float, **others: float) -> dict[str, float]:
    return {"query": qkv, "key": qkv, "value": qkv, **others}


STARTS: dict[str, Spreads] = {
    "GPT-2": gpt_2,
    "torchtitan": torchtitan,
    "nanochat": nanochat,
    "fan-in": fan_in,
}


def start(model: LanguageModel, name: str, scale: float = 1) -> None:
    """Draw the model's weights in place. `scale` multiplies those of the blocks."""
    width, blocks = model.head.in_features, len(model.blocks)
    for number, block in enumerate(model.blocks, start=1):
        spreads = STARTS[name](width, blocks, number)
        for layer, module in block.named_children():
            nn.init.normal_(module.get_parameter("weight"), std=scale * spreads[layer])
    nn.init.normal_(model.table.weight, std=spreads["table"])
    nn.init.normal_(model.head.weight, std=spreads["head"])
