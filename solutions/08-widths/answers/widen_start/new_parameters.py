from torch import nn


def widen_start(model, factor):
    for layer in [
        *(b.up for b in model.blocks),
        *(b.down for b in model.blocks),
        model.head,
        model.head,
    ]:
        layer.weight = nn.Parameter(layer.weight / factor**0.5)
    return model
