import numpy as np


def conv_spread(in_channels, out_channels, kernel, stride, groups):
    weights = np.empty((out_channels, in_channels // groups, *kernel))
    return np.float32(2 / weights[0].size) ** 0.5
