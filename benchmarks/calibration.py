"""Do check_model's verdicts predict training? docs/benchmarks.md has the method and the results."""

import copy
import sys
from collections import Counter

import torch
from decoder import digits, train
from torch import nn
from zoo import OWN, PUBLISHED, Build

from initlab import check_model, mend_model

STEPS = 200
TRAINS = 0.7  # the accuracy that counts as having trained
FAR_WORSE = 2  # times the mended model's share of errors

IMAGES = digits()[0]


def accuracies(start: nn.Module) -> list[float]:
    """After SGD, and after Adam."""
    return [train(copy.deepcopy(start), adam, STEPS) for adam in (False, True)]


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
        cleared = mend_model(model, IMAGES[:64]).ok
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
