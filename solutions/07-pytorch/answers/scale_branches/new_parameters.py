# ruff: noqa: F821 (the notebook's earlier cells)
def scale_branches(model):
    lasts = [module.last for module in model.modules() if hasattr(module, "last")]
    root = torch.tensor(len(lasts)).sqrt()
    for last in lasts:
        last.weight, last.bias = nn.Parameter(last.weight / root), nn.Parameter(last.bias / root)
