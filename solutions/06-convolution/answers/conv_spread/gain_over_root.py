import math


def conv_spread(in_channels, out_channels, kernel, stride, groups):
    return math.sqrt(2 * groups) / math.sqrt(in_channels * math.prod(kernel))
