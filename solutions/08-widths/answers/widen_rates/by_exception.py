def widen_rates(model, rate, factor):
    kept = ("table", "bias", "norm")
    names = sorted(name for name, _ in model.named_parameters())
    return {n: rate * (1 if any(word in n for word in kept) else 1 / factor) for n in names}
