# ruff: noqa: F821 (the notebook's earlier cells)
def blocks_in(module):
    if isinstance(module, Block):
        return [module]
    return [block for child in module.children() for block in blocks_in(child)]


@torch.no_grad()
def scale_branches(model):
    found = blocks_in(model)
    for block in found:
        block.last.weight /= len(found) ** 0.5
        block.last.bias /= len(found) ** 0.5
