"""The settings of a training run, and the results that were stored for it."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

__all__ = ["STORE", "Result", "Run", "stored"]

STORE = Path(__file__).parents[1] / "data" / "language-runs.jsonl"


@dataclass(frozen=True)
class Run:
    start: str  # a name in `starts.STARTS`
    rate: float
    seed: int = 0
    width: int = 64
    blocks: int = 4
    steps: int = 100
    warm_up: int = 10  # the steps over which the rate climbs, before it falls to zero
    scale: float = 1  # multiplies the start of every matrix in the blocks
    muon: bool = False  # for the matrices in the blocks, in place of Adam
    mu_p: bool = False


@dataclass(frozen=True)
class Result:
    test_loss: float  # after the last step, on text that was held back
    losses: list[float]  # before each step, on its batch
    ratios: list[float]  # each step's update-to-weight ratio, for the last block's queries
    moved: dict[str, float]  # the spread of the change that the first step made to three signals


def stored(start: str, rate: float, **settings: float) -> Result:
    """The stored result of `train(Run(start, rate, **settings))`."""
    run = Run(start, rate, **settings)  # type: ignore[arg-type]
    if run not in _results():
        raise LookupError(
            f"{run} is not stored. With PyTorch, initlab.language.training.train will run it."
        )
    return _results()[run]


@cache
def _results() -> dict[Run, Result]:
    rows = map(json.loads, STORE.read_text(encoding="utf-8").splitlines())
    return {Run(**row["run"]): Result(**row["result"]) for row in rows}
