# ruff: noqa: F821 (the notebook's earlier cells)
import math


def scale_branches(model):
    count = sum(type(module) is Block for module in model.modules())
    for module in model.modules():
        if type(module) is Block:
            for parameter in module.last.parameters():
                parameter.data /= math.sqrt(count)
    return model
