import numpy as np


def border_map(height, width, kernel, depth):
    if depth == 0:
        return np.ones((height, width))
    before = np.pad(border_map(height, width, kernel, depth - 1), (kernel - 1) // 2)
    shifts = [before[y : y + height, x : x + width] for y, x in np.ndindex(kernel, kernel)]
    return np.mean(shifts, axis=0)
