import torch


def mend_tokens(model, count):
    with torch.no_grad():
        for values in (model.table.weight, model.head.weight, model.head.bias):
            values[-count:] = values[:-count].mean(0)
