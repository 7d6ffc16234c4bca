import math


def stream_spread(blocks, design, input_spread):
    spreads = [input_spread]
    for _ in range(blocks):
        last = spreads[-1]
        branch = {"plain": last, "scaled": last / math.sqrt(blocks), "normed": 1, "zero": 0}
        spreads.append(math.hypot(last, branch[design]))
    return tuple(spreads[1:])
