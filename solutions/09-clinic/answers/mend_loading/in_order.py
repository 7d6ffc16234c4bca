import numpy as np
import torch


def mend_loading(model, checkpoint):
    with torch.no_grad():
        targets = [model.table.weight, *model.mixer.parameters(), *model.head.parameters()]
        for target, values in zip(targets, checkpoint.values(), strict=True):
            target.copy_(values)
        model.scale.fill_(1)
        model.offsets.copy_(torch.tensor(np.linspace(1, 3, len(model.scale))))
    return model
