from torch import nn


def mend_draws(model):
    for weights in model.state_dict().values():
        scaled = weights * weights.shape[1] ** 0.5
        if (
            len(weights.unique(dim=0)) < len(weights)
            or scaled.abs().max() > 7
            or scaled.std() > 1.1
        ):
            nn.init.kaiming_uniform_(weights, nonlinearity="linear")
