"""Train every run that the book shows, and store the results: python -m initlab.language.sweeps"""

import json
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from itertools import product
from multiprocessing import get_context

import torch

from initlab.language.runs import STORE, Run
from initlab.language.starts import STARTS
from initlab.language.training import train

__all__ = ["all_runs", "stored_line"]


def all_runs() -> Iterator[Run]:
    for seed, start, power in product(range(3), STARTS, range(-9, -2)):
        yield Run(start, 2**power, seed)
    for seed, scale in product(range(2), [0, 1e-6, 1e-4, 0.01, 0.1, 10, 100]):
        yield Run("fan-in", 2**-6, seed, scale=scale)
    for seed, width in product(range(2), [64, 256]):
        yield Run("fan-in", 2**-6, seed, width=width, blocks=2, warm_up=0)
    for seed, power in product(range(2), range(-7, -2)):
        yield Run("nanochat", 2**power, seed, muon=True)
    for mu_p, width in product([False, True], [16, 64, 256, 1024]):
        yield Run("fan-in", 2**-13, width=width, blocks=2, steps=1, warm_up=0, mu_p=mu_p)
    for seed, width, power in product(range(2), [16, 64, 256], range(-9, 0)):
        # Each sweep stops once it is well past its best rate.
        if width * 2**power <= 16:
            yield Run("fan-in", 2**power, seed, width=width, blocks=2)
        if power >= -7:
            yield Run("fan-in", 2**power, seed, width=width, blocks=2, mu_p=True)


def stored_line(run: Run) -> str:
    """Train the run, and give its line of the store, with four significant figures."""
    torch.set_num_threads(1)
    exact = json.dumps(asdict(train(run)))
    result = json.loads(exact, parse_float=lambda number: float(f"{float(number):.4g}"))
    return json.dumps({"run": asdict(run), "result": result}, separators=(",", ":")) + "\n"


if __name__ == "__main__":
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        STORE.write_text("".join(pool.map(stored_line, all_runs())), encoding="utf-8")
