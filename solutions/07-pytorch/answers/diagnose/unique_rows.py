# ruff: noqa: F821 (the notebook's earlier cells)
def diagnose(model, inputs):
    spreads = layer_spreads(model, inputs)
    for name, module in model.named_modules():
        if name in spreads:
            rows = module.weight.detach().flatten(1)
            if len(rows.unique(dim=0)) == 1 < len(rows):
                return [name, "identical"]
            if not 0.1 <= spreads[name] <= 10:
                return [name, "exploding" if spreads[name] > 1 else "vanishing"]
    return None
