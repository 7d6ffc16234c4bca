"""Time check_model on ResNet-50, beside one plain pass forward and back."""

import statistics
import sys
import time
from collections.abc import Callable

import torch
from transformers import ResNetConfig, ResNetForImageClassification

from initlab import check_model

ROUNDS = 3
BATCH = 8
MOST_PASSES = 1.5


def cpu_seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def main() -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    model = ResNetForImageClassification(
        ResNetConfig(num_labels=1000)
    )  # the defaults are ResNet-50
    images = torch.randn(BATCH, 3, 224, 224)

    def plain_pass() -> None:
        model.zero_grad()
        model(images).logits.square().mean().backward()

    plain_pass()  # PyTorch's own first call is slow. The check gets no such warm-up.
    rounds = [
        (cpu_seconds(plain_pass), cpu_seconds(lambda: check_model(model, images)))
        for _ in range(ROUNDS)
    ]
    plain, check = map(statistics.median, zip(*rounds, strict=True))
    ratios = [checked / passed for passed, checked in rounds]
    print(f"{sum(p.numel() for p in model.parameters()):,} parameters, a batch of {BATCH}")
    print(f"CPU seconds, median of {ROUNDS}: one pass {plain:.2f}, check_model {check:.2f}")
    print(f"That is {check / plain:.2f} passes ({min(ratios):.2f} to {max(ratios):.2f}).")
    if check > MOST_PASSES * plain:
        sys.exit(f"Missed the target of {MOST_PASSES} passes.")


if __name__ == "__main__":
    main()
