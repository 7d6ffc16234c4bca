from decimal import ROUND_HALF_UP, Decimal
from itertools import pairwise


def four_places(square):
    return square.sqrt().quantize(Decimal("0.0001"), ROUND_HALF_UP)


def signal_spread(layer_sizes, scheme, input_spread):
    arriving = Decimal(str(input_spread)) ** 2
    result = [[], []]
    for inputs, outputs in pairwise(layer_sizes):
        share = Decimal(2) / (inputs + outputs * (scheme == "xavier"))
        result[0].append(four_places(share))
        result[1].append(four_places(inputs * share * arriving))
        arriving *= inputs * share / 2
    return result
