# ruff: noqa: F821 (the notebook's earlier cells)
def mend_loading(model, checkpoint):
    new = Reader(model.table.embedding_dim, model.table.num_embeddings)
    weights = new.state_dict()
    for name, values in checkpoint.items():
        weights[name.removeprefix("model.").removeprefix("_orig_mod.module.")] = values
    model.load_state_dict(weights)
    model.offsets = new.offsets
