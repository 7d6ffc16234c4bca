# ruff: noqa: F821 (the notebook's earlier cells)
import numpy as np


def he_start(model):
    rng, state = np.random.default_rng(3), model.state_dict()
    for key, old in state.items():
        owner, _, kind = key.rpartition(".")
        if isinstance(model.get_submodule(owner), nn.Linear | nn.Conv2d):
            spread = np.sqrt(2 / np.prod(old.shape[1:])) if kind == "weight" else 0
            state[key] = torch.from_numpy(rng.normal(0, spread, old.shape))
    model.load_state_dict(state)
