# ruff: noqa: F821 (the notebook's earlier cells)
import torch


def first_change(model, rates):
    groups = [{"params": [values], "lr": rates[name]} for name, values in model.named_parameters()]
    optimizer, before = torch.optim.Adam(groups), model(tokens)
    loss_of(model).backward()
    optimizer.step()
    return {
        k: float((v - before[k]).detach().pow(2).mean() ** 0.5) for k, v in model(tokens).items()
    }
