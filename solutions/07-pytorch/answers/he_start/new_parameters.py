# ruff: noqa: F821 (the notebook's earlier cells)
import math


def he_start(model):
    for module in model.modules():
        if isinstance(module, nn.Linear):
            fan_in = module.in_features
        elif isinstance(module, nn.Conv2d):
            fan_in = module.in_channels // module.groups * math.prod(module.kernel_size)
        else:
            continue
        module.weight = nn.Parameter(torch.randn(module.weight.shape) * math.sqrt(2 / fan_in))
        if module.bias is not None:
            module.bias = nn.Parameter(torch.zeros(len(module.weight)))
