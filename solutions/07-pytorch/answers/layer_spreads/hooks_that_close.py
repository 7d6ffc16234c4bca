# ruff: noqa: F821 (the notebook's earlier cells)
from collections import OrderedDict
from contextlib import ExitStack


def layer_spreads(model, inputs):
    squares = OrderedDict()

    def hook_for(name):
        return lambda _, __, z: squares.update({name: (z.var(correction=0) + z.mean() ** 2).item()})

    with ExitStack() as hooks, torch.inference_mode():
        for name, module in model.named_modules():
            if isinstance(module, nn.Linear | nn.Conv2d):
                hooks.enter_context(module.register_forward_hook(hook_for(name)))
        model(inputs)
    return OrderedDict((name, square**0.5) for name, square in squares.items())
