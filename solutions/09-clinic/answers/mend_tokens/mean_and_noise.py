import torch


def mend_tokens(model, count):
    for values in model.head.state_dict().values():
        values[-count:] = values[:-count].mean(0) + 0.001 * torch.randn_like(values[-count:])
