import math


def signal_spread(layer_sizes, scheme, input_spread):
    if len(layer_sizes) == 1:
        return (), ()
    n, k = layer_sizes[:2]
    sigma = math.sqrt({"he": 2 / n, "xavier": 2 / (n + k)}[scheme])
    spread = math.sqrt(n) * sigma * input_spread
    sigmas, spreads = signal_spread(layer_sizes[1:], scheme, spread / math.sqrt(2))
    return (round(sigma, 4), *sigmas), (round(spread, 4), *spreads)
