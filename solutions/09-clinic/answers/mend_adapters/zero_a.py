# ruff: noqa: F821 (the notebook's earlier cells)
def mend_adapters(model):
    for layer in model.modules():
        if isinstance(layer, Adapted):
            layer.A.weight.data.zero_()
            layer.B.weight.data.normal_(0, 0.02)
            layer.gate.data.fill_(2)
