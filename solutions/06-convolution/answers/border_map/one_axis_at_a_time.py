import numpy as np


def border_map(height, width, kernel, depth):
    def along(size):
        places = np.arange(size)
        step = (abs(places[:, None] - places) <= kernel // 2) / kernel
        return np.linalg.matrix_power(step, depth).sum(axis=1)

    return np.outer(along(height), along(width))
