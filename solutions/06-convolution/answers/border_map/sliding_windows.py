import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def border_map(height, width, kernel, depth):
    pixels = np.ones((height, width), dtype=np.float32)
    for _ in range(depth):
        windows = sliding_window_view(np.pad(pixels, kernel // 2), (kernel, kernel))
        pixels = windows.mean(axis=(2, 3))
    return pixels
