import torch
from torch import nn


def mend_draws(model):
    for layer in model[::2]:
        values, spread = torch.linalg.svdvals(layer.weight), layer.in_features**-0.5
        loud = layer.weight.square().mean() > 1.5 * spread**2
        if values[-1] < 1e-4 or layer.weight.min() < -1.5 or loud:
            layer.weight = nn.Parameter(spread * torch.randn_like(layer.weight))
