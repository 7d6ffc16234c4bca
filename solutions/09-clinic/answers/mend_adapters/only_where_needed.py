import torch
from torch import nn


def mend_adapters(model):
    with torch.no_grad():
        for layer in model:
            if not layer.A.weight.any():
                nn.init.orthogonal_(layer.A.weight)
            if layer.gate == 0:
                layer.gate += 0.001
            layer.B.weight *= 0
