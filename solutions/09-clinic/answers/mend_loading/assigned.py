import torch
from torch import nn


def mend_loading(model, checkpoint):
    start = next(iter(checkpoint)).index("table")
    model.load_state_dict({k[start:]: v for k, v in checkpoint.items()}, strict=False, assign=True)
    width = model.mixer.in_features
    model.scale = nn.Parameter(torch.ones(width))
    model.register_buffer("offsets", torch.linspace(1, 3, width))
