"""Do check_model's verdicts predict training? docs/benchmarks.md has the method and the results."""

import copy
import sys
from collections import Counter

import torch
from torch import nn
from zoo import OWN, PUBLISHED, Build

from initlab import check_model
from initlab.numerics.digits import split_digits

STEPS, BATCH = 200, 32
TRAINS = 0.7  # the accuracy that counts as having trained
FAR_WORSE = 2  # times the mended model's share of errors

DIGITS = split_digits()
IMAGES, TEST_IMAGES = (
    torch.tensor(inputs).reshape(-1, 1, 8, 8)
    for inputs in (DIGITS.train_inputs, DIGITS.test_inputs)
)
LABELS, TEST_LABELS = torch.tensor(DIGITS.train_labels), torch.tensor(DIGITS.test_labels)


def accuracies(start: nn.Module) -> tuple[float, float]:
    """After SGD, and after Adam."""
    sgd, adam = copy.deepcopy(start), copy.deepcopy(start)
    return (
        train(sgd, torch.optim.SGD(sgd.parameters(), 0.005, momentum=0.9, foreach=True)),
        train(adam, torch.optim.Adam(adam.parameters(), 0.001, fused=True)),
    )


def train(model: nn.Module, optimizer: torch.optim.Optimizer) -> float:
    torch.manual_seed(0)
    for chosen in torch.randint(len(IMAGES), (STEPS, BATCH)):
        optimizer.zero_grad()
        torch.autograd.backward(nn.functional.cross_entropy(model(IMAGES[chosen]), LABELS[chosen]))
        optimizer.step()
    with torch.no_grad():
        return float((model.eval()(TEST_IMAGES).argmax(1) == TEST_LABELS).float().mean())


def judge(name: str, build: Build, seed: int) -> str:
    torch.manual_seed(seed)
    model = build()
    report = check_model(model, IMAGES[:64])
    before = accuracies(model)
    found = ", ".join(f.kind for f in report.findings) or ("advice" if report.advice else "ok")
    line = f"{name:<32}{found:<27}{before[0]:>5.0%}{before[1]:>6.0%}"
    if report.ok:
        outcome = "passed, and trains" if max(before) >= TRAINS else "MISS: passed, does not train"
        line += " " * 12
    else:
        for finding in report.findings:
            exec(finding.remedy, {"model": model})
        cleared = check_model(model, IMAGES[:64]).ok
        after = accuracies(model)
        line += f"{after[0]:>6.0%}{after[1]:>6.0%}"
        if not cleared:
            outcome = "MISS: the remedy leaves a finding"
        elif max(before) >= TRAINS and 1 - max(before) < FAR_WORSE * (1 - max(after)):
            outcome = "MISS: failed, but trains"
        elif max(after) < TRAINS:
            outcome = "MISS: failed, and does not train once mended"
        else:
            outcome = "failed, and trains far better once mended"
    print(f"{line}  {outcome if 'MISS' in outcome else ''}".rstrip(), flush=True)
    return outcome


def main() -> None:
    """The one optional argument is the seed of the weights."""
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 0
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # or a vanished gradient is very slow
    print(f"{'':<59}{'as it is':>11}{'mended':>12}")
    print(f"{'model':<32}{'verdict':<27}{'SGD':>5}{'Adam':>6}{'SGD':>6}{'Adam':>6}")
    outcomes = Counter(judge(name, build, seed) for name, build in (OWN | PUBLISHED).items())
    print()
    for outcome, count in outcomes.most_common():
        print(f"{count:>3} {outcome}")


if __name__ == "__main__":
    main()
