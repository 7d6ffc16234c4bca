# ruff: noqa: F821 (the notebook's earlier cells)
import numpy as np


def growth(narrow, wide, mu_p):
    small, large = Model(narrow), Model(wide)
    plain = rates = {name: 0.0001 for name, _ in small.named_parameters()}
    if mu_p:
        widen_start(large, wide / narrow)
        rates = widen_rates(large, 0.0001, wide / narrow)
    first, last = first_change(small, plain), first_change(large, rates)
    return {k: np.log(last[k] / first[k]) / np.log(wide / narrow) for k in first}
