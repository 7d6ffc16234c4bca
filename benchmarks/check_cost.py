"""Time check_model on ResNet-50 and GPT-2, beside one plain pass forward and back."""

import statistics
import sys
import time
from collections.abc import Callable

import torch
import transformers
from torch import Tensor, nn

from initlab import check_model

ROUNDS = 3
MOST_PASSES = 1.5


def cpu_seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def passes(name: str, model: nn.Module, batch: Tensor) -> float:
    def plain_pass() -> None:
        model.zero_grad()
        model(batch).logits.square().mean().backward()

    plain_pass()  # PyTorch's own first call is slow. The check gets no such warm-up.
    rounds = [
        (cpu_seconds(plain_pass), cpu_seconds(lambda: check_model(model, batch)))
        for _ in range(ROUNDS)
    ]
    plain, check = map(statistics.median, zip(*rounds, strict=True))
    ratios = [checked / passed for passed, checked in rounds]
    print(
        f"{name}: one pass {plain:.2f} s of CPU, check_model {check:.2f} s. "
        f"That is {check / plain:.2f} passes ({min(ratios):.2f} to {max(ratios):.2f})."
    )
    return float(check / plain)


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    # The defaults are ResNet-50, and the smallest GPT-2.
    resnet = transformers.ResNetForImageClassification(transformers.ResNetConfig(num_labels=1000))
    gpt = transformers.GPT2LMHeadModel(transformers.GPT2Config())
    images, tokens = torch.randn(8, 3, 224, 224), torch.randint(50_257, (4, 128))
    sound = max(passes("ResNet-50", resnet, images), passes("GPT-2", gpt, tokens))
    nn.init.normal_(resnet.get_parameter("classifier.1.weight"))
    passes("ResNet-50 with a loud head", resnet, images)
    if sound > MOST_PASSES:
        sys.exit(f"Missed the target of {MOST_PASSES} passes for a sound model.")


if __name__ == "__main__":
    main()
