from dataclasses import dataclass

import numpy as np


@dataclass
class Layer:
    inputs: int
    outputs: int

    def sigma(self, scheme):
        fan = self.inputs if scheme == "he" else (self.inputs + self.outputs) / 2
        return np.sqrt((2 if scheme == "he" else 1) / fan)


def signal_spread(layer_sizes, scheme, input_spread):
    layers = [Layer(*layer_sizes[i : i + 2]) for i in range(len(layer_sizes) - 1)]
    factors = [layer.sigma(scheme) * np.sqrt(layer.inputs / 2) for layer in layers]
    signal = [input_spread * np.sqrt(2) * np.prod(factors[: i + 1]) for i in range(len(layers))]
    return [layer.sigma(scheme).round(4) for layer in layers], [x.round(4) for x in signal]
