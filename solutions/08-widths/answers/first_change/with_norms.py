# ruff: noqa: F821 (the notebook's earlier cells)
import torch


def first_change(model, rates):
    before = {name: signal.detach() for name, signal in model(tokens).items()}
    model.zero_grad()
    loss_of(model).backward()
    for name, values in model.named_parameters():
        values.data.add_(torch.sign(values.grad), alpha=-rates[name])
    after = model(tokens)
    return {k: torch.dist(after[k], old).item() / old.numel() ** 0.5 for k, old in before.items()}
