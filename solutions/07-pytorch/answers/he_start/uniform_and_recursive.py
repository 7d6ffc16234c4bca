# ruff: noqa: F821 (the notebook's earlier cells)
@torch.no_grad()
def he_start(model):
    for child in model.children():
        he_start(child)
    if isinstance(model, nn.Linear | nn.Conv2d):
        edge = (6 * len(model.weight) / model.weight.numel()) ** 0.5
        for parameter in model.parameters():
            parameter.zero_()
        model.weight.uniform_(-edge, edge)
