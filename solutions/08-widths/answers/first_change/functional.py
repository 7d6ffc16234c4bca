# ruff: noqa: F821 (the notebook's earlier cells)
import math

import torch
from torch import nn


def first_change(model, rates):
    weights = dict(model.named_parameters())
    gradients = dict(
        zip(weights, torch.autograd.grad(loss_of(model), list(weights.values())), strict=True)
    )
    moved = {name: weights[name] - rates[name] * gradients[name].sign() for name in weights}
    before, after = model(tokens), torch.func.functional_call(model, moved, tokens)
    return {k: math.sqrt(nn.functional.mse_loss(after[k], before[k]).item()) for k in after}
