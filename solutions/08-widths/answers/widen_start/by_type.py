from torch import nn


def widen_start(model, factor):
    for layer in model.modules():
        if isinstance(layer, nn.Linear):
            layer.weight.detach().mul_(factor ** (-1 if layer is model.head else -0.5))
