"""The same input must give the same grade, even where the code forgets to seed."""

import random
import sys

import numpy.random  # By name, or each child would import it on first use.


def seed_everything() -> None:
    random.seed(0)
    numpy.random.seed(0)
    # Where `default_rng()` gets its entropy. Each generator still differs from the last.
    entropy = random.Random(0).getrandbits
    numpy.random.bit_generator.randbits = entropy  # type: ignore[attr-defined]
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(0)
