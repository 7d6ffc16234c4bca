def widen_rates(model, rate, factor):
    grown = ("up.weight", "down.weight", "head.weight")
    return {name: rate / factor if name.endswith(grown) else rate for name in model.state_dict()}
