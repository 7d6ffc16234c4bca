import copy
from functools import partial


def layer_spreads(model, inputs):
    twin, outputs = copy.deepcopy(model), {}

    def keep(name, module, arguments, output):
        outputs[name] = output.detach().numpy().copy()

    for name, module in twin.named_modules():
        if type(module).__name__ in ("Linear", "Conv2d"):
            module.register_forward_hook(partial(keep, name))
    twin(inputs)
    return {name: (z**2).mean() ** 0.5 for name, z in outputs.items()}
