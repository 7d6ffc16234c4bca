import math


def widen_start(model, factor):
    for name, values in model.named_parameters():
        if name == "head.weight":
            values.data /= factor
        elif name.startswith("blocks") and values.dim() == 2:
            values.data /= math.sqrt(factor)
