import numpy as np


def mend_draws(model):
    rng = np.random.default_rng(0)
    for layer in model[::2]:
        weights, spread = layer.weight.detach().numpy(), layer.in_features**-0.5
        full = np.linalg.matrix_rank(weights) == min(weights.shape)
        if not (full and np.abs(weights).max() < 1 and abs(weights.std() / spread - 1) < 0.2):
            weights[:] = rng.normal(0, spread, weights.shape)
