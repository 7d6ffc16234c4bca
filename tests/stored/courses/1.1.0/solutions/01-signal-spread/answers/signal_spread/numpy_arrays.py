import numpy as np


def signal_spread(layer_sizes, scheme, input_spread):
    sizes = np.asarray(layer_sizes, dtype=float)
    below, above = sizes[:-1], sizes[1:]
    sigma = np.sqrt(2 / (below if scheme == "he" else below + above))
    var_z = 2 * input_spread**2 * np.cumprod(below * sigma**2 / 2)
    return np.round(np.stack([sigma, np.sqrt(var_z)]), 4)
