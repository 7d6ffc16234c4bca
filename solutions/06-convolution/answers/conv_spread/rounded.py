def conv_spread(in_channels, out_channels, kernel, stride, groups):
    terms = sum(kernel[0] * kernel[1] for _ in range(0, in_channels, groups))
    return round((terms / 2) ** -0.5, 4)
