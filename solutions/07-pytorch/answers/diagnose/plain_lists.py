# ruff: noqa: F821 (the notebook's earlier cells)
import math


def diagnose(model, inputs):
    for name, spread in layer_spreads(model, inputs).items():
        units = model.get_submodule(name).weight.tolist()
        if units[1:] and units.count(units[0]) == len(units):
            return name, "identical"
        if abs(math.log10(max(float(spread), 1e-30))) > 1:
            return name, ("vanishing", "exploding")[bool(spread > 1)]
    return None
