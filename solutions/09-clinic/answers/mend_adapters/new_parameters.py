import torch
from torch import nn


def mend_adapters(model):
    for layer in model:
        layer.A.weight = nn.Parameter(torch.randn_like(layer.A.weight))
        layer.B.weight = nn.Parameter(torch.zeros_like(layer.B.weight))
        layer.gate = nn.Parameter(torch.ones(1))
