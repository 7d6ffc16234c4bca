# ruff: noqa: F821 (the notebook's earlier cells)
import math


def growth(narrow, wide, mu_p):
    def change(width):
        model, factor = Model(width), width / narrow if mu_p else 1
        widen_start(model, factor)
        return first_change(model, widen_rates(model, 1e-4, factor))

    first, last = change(narrow), change(wide)
    return {k: math.log(last[k] / first[k], wide / narrow) for k in first}
