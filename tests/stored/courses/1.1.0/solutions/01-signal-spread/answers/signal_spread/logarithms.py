from math import exp, log


def signal_spread(layer_sizes, scheme, input_spread):
    log_m = 2 * log(input_spread)
    rows = []
    previous = layer_sizes.pop(0)
    while layer_sizes:
        width = layer_sizes.pop(0)
        log_w = log(2) - log(previous if scheme == "he" else previous + width)
        log_m += log(previous) + log_w
        print("layer", len(rows) + 1, "has log variance", log_m)
        rows.append([float(f"{exp(x / 2):.4f}") for x in (log_w, log_m)])
        log_m -= log(2)
        previous = width
    return list(zip(*rows, strict=True))
