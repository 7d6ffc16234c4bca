"""The same input must give the same grade, even where the code forgets to seed."""

import random
import sys

import numpy as np


def seed_everything() -> None:
    random.seed(0)
    np.random.seed(0)
    # Where `default_rng()` gets its entropy. Each generator still differs from the last.
    np.random.bit_generator.randbits = random.Random(0).getrandbits  # type: ignore[attr-defined]
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(0)
