import numpy as np


def conv_spread(in_channels, out_channels, kernel, stride, groups):
    return np.sqrt(2 / np.prod([in_channels // groups, *kernel]))
