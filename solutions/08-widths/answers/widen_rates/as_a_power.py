import numpy as np


def widen_rates(model, rate, factor):
    return {
        name: np.float32(rate / factor ** (values.ndim - 1 - (values is model.table.weight)))
        for name, values in model.named_parameters()
    }
