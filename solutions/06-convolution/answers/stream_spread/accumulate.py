from itertools import accumulate


def stream_spread(blocks, design, input_spread):
    share = {"plain": 1, "scaled": 1 / blocks}.get(design, 0)
    extra = [design == "normed"] * blocks
    squares = accumulate(extra, lambda m, more: m * (1 + share) + more, initial=input_spread**2)
    return [round(square**0.5, 4) for square in squares][1:]
