def stream_spread(blocks, design, input_spread, left=None):
    left = blocks if left is None else left
    if not left:
        return []
    given = 1 if design == "normed" else input_spread
    scale = {"scaled": blocks**-0.5, "zero": 0}.get(design, 1)
    spread = (input_spread**2 + (scale * given) ** 2) ** 0.5
    return [spread, *stream_spread(blocks, design, spread, left - 1)]
