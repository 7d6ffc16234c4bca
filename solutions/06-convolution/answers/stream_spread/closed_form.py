import numpy as np


def stream_spread(blocks, design, input_spread):
    counts = np.arange(1.0, blocks + 1)
    if design == "normed":
        return np.sqrt(input_spread**2 + counts)
    factor = {"plain": 2, "scaled": 1 + 1 / blocks, "zero": 1}[design]
    return input_spread * factor ** (counts / 2)
