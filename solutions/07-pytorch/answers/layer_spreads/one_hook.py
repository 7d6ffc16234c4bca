# ruff: noqa: F821 (the notebook's earlier cells)
def layer_spreads(model, inputs):
    names = {m: name for name, m in model.named_modules() if isinstance(m, nn.Linear | nn.Conv2d)}
    found = {}

    def listen(module, _, output):
        found[names[module]] = torch.sqrt(torch.mean(output**2))

    handles = [module.register_forward_hook(listen) for module in names]
    model(inputs)
    for handle in handles:
        handle.remove()
    return found
