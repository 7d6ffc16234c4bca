from torch import nn


def widen_rates(model, rate, factor):
    rates = dict.fromkeys(dict(model.named_parameters()), rate)
    for name, layer in model.named_modules():
        if isinstance(layer, nn.Linear):
            rates[f"{name}.weight"] /= factor
    return rates
