# ruff: noqa: F821 (the notebook's earlier cells)
def he_start(model):
    def start(module):
        if type(module) in (nn.Linear, nn.Conv2d):
            nn.init.kaiming_normal_(module.weight, nonlinearity="relu")
            if module.bias is not None:
                module.bias.data.fill_(0)

    return model.apply(start)
