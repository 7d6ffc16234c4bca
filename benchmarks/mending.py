"""Does check_model name each fault's tensors, and how does mend_model compare with others?

With the argument `names`, it trains nothing. docs/benchmarks.md has the method and the results.
"""

import contextlib
import io
import statistics
import sys
import time
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial

import anyinit
import lsuv
import torch
from decoder import Decoder, adapted, digits, pretrained, train
from faults import FAULTS, Fault, experts
from faults_aside import ASIDE
from torch import nn
from zoo import OWN

from initlab import check_model, mend_model

SEEDS, STEPS = (0, 1), 100
TRAINS = 0.7  # the accuracy that counts as having trained
WORSE = 0.05  # a fall in accuracy that counts as harm
IMAGES, LABELS = (part[:64] for part in digits()[:2])

METHODS: dict[str, Callable[[nn.Module], object]] = {
    "nothing": lambda model: None,
    "mend_model": lambda model: mend_model(model, (IMAGES, LABELS)),
    "AnyInit": lambda model: anyinit.initialize(model, "empirical", IMAGES),
    "LSUV": lambda model: lsuv.lsuv_with_singlebatch(model, IMAGES, verbose=False),
}
ERRORS: Counter[str] = Counter()
SOUND = [Decoder, experts, pretrained, adapted] + [
    OWN[name]
    for name in [
        "dense 2, default",
        "dense 10, He",
        "conv 8, batch norm",
        "residual 16, He, zero branches",
        "LSTM 2",
        "encoder 4, pre-norm",
    ]
]


def is_named(fault: Fault, seed: int) -> bool:
    """Whether there is a finding, and each one leads with a tensor at fault."""
    findings = check_model(fault.model(seed), (IMAGES, LABELS)).findings
    return bool(findings) and all(f.tensors and fault.covers(f.tensors[0]) for f in findings)


def apply(method: str, model: nn.Module, seed: int) -> float:
    """Return the CPU seconds that it took. If it raises, the model stays as the method left it."""
    torch.manual_seed(seed + 1000)
    start = time.process_time()
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            METHODS[method](model)
    except Exception:
        ERRORS[method] += 1
    return time.process_time() - start


def accuracy(build: Callable[[], nn.Module], method: str, seed: int) -> tuple[float, float]:
    """The better of SGD's and Adam's, and the method's time."""
    scores = []
    for adam in (False, True):
        seconds = apply(method, model := build(), seed)
        scores.append(train(model, adam, STEPS, seed))
    return max(scores), seconds


def changes_it(method: str, build: Callable[[], nn.Module]) -> bool:
    torch.manual_seed(0)
    model = build()
    before = [parameter.clone() for parameter in model.parameters()]
    apply(method, model, 0)
    return not all(map(torch.equal, before, model.parameters()))


def main() -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # or a vanished gradient is very slow
    warnings.simplefilter("ignore")
    for title, faults in [("in view", FAULTS), ("held aside", ASIDE)]:
        missed = [f.what for f in faults if not all(is_named(f, seed) for seed in SEEDS)]
        print(f"Named, {title}: {len(faults) - len(missed)} of {len(faults)}. Missed: {missed}")
    if sys.argv[1:] == ["names"]:
        return
    print(f"\n{'fault':<46}", *(f"{method:>11}" for method in METHODS))
    scores: dict[str, list[float]] = defaultdict(list)
    times: dict[str, list[float]] = defaultdict(list)
    for fault in FAULTS + ASIDE:
        for method in METHODS:
            runs = [accuracy(partial(fault.model, seed), method, seed) for seed in SEEDS]
            scores[method].append(statistics.fmean(score for score, _ in runs))
            times[method] += [seconds for _, seconds in runs]
        print(f"{fault.what:<46}", *(f"{row[-1]:>11.0%}" for row in scores.values()), flush=True)
    print(
        f"\nmethod      train  mean  made worse  median ms  sound models changed, of {len(SOUND)}"
    )
    for method, row in scores.items():
        worse = sum(new < old - WORSE for new, old in zip(row, scores["nothing"], strict=True))
        print(
            f"{method:<12}{sum(score >= TRAINS for score in row):>5}{statistics.fmean(row):>6.0%}"
            f"{worse:>12}{1000 * statistics.median(times[method]):>11.0f}"
            f"{sum(changes_it(method, build) for build in SOUND):>22}"
        )
    print(f"Calls that raised an error: {dict(ERRORS)}")


if __name__ == "__main__":
    main()
