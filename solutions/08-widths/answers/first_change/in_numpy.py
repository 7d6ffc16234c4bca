# ruff: noqa: F821 (the notebook's earlier cells)
import numpy as np


def first_change(model, rates):
    def signals():
        return {name: signal.detach().numpy() for name, signal in model(tokens).items()}

    before = signals()
    loss_of(model).backward()
    for name, rate in rates.items():
        values = model.get_parameter(name)
        values.data = values.data - rate * values.grad.sign()
    return {k: np.sqrt(np.mean((new - before[k]) ** 2)) for k, new in signals().items()}
