def mend_adapters(model):
    for layer in model:
        layer.A.reset_parameters()
        layer.B.reset_parameters()
        layer.gate.data.zero_()
