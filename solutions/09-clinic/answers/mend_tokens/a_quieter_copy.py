import torch


def mend_tokens(model, count):
    with torch.no_grad():
        model.head.weight[-count:] = model.head.weight[0].clone()
        model.head.bias[-count:] = model.head.bias[0] - 2.5
