# ruff: noqa: F821 (the notebook's earlier cells)
class Listener:
    def __init__(self, layer):
        self.handle = layer.register_forward_hook(self)

    def __call__(self, layer, arguments, output):
        self.spread = float(output.detach().float().norm()) / output.numel() ** 0.5
        self.handle.remove()


def layer_spreads(model, inputs):
    layers = [pair for pair in model.named_modules() if isinstance(pair[1], nn.Linear | nn.Conv2d)]
    listeners = {name: Listener(layer) for name, layer in layers}
    model(inputs)
    return {name: listener.spread for name, listener in listeners.items()}
