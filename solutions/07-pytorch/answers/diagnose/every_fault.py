# ruff: noqa: F821 (the notebook's earlier cells)
def diagnose(model, inputs):
    modules, found = dict(model.named_modules()), []
    for name, spread in layer_spreads(model, inputs).items():
        first, *others = modules[name].weight
        tests = {
            "identical": others and all(torch.equal(first, other) for other in others),
            "vanishing": spread < 0.1,
            "exploding": spread > 10,
        }
        found += [(name, fault) for fault, holds in tests.items() if holds]
    return found[0] if found else None
