# ruff: noqa: F821 (the notebook's earlier cells)
def fault_of(weight, spread):
    if weight.shape[0] >= 2 and torch.allclose(weight[1:], weight[:-1]):
        return "identical"
    return "vanishing" if spread < 0.1 else "exploding" if spread > 10 else None


def diagnose(model, inputs):
    state = model.state_dict()
    for name, spread in layer_spreads(model, inputs).items():
        if fault := fault_of(state[f"{name}.weight"], spread):
            return name, fault
    return None
