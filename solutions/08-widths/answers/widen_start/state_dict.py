def widen_start(model, factor):
    powers = {"up.weight": 0.5, "down.weight": 0.5, "head.weight": 1}
    weights = model.state_dict()
    for name in weights:
        weights[name] = weights[name] / factor ** powers.get(".".join(name.split(".")[-2:]), 0)
    model.load_state_dict(weights)
