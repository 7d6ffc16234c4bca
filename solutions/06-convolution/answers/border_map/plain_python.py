def border_map(height, width, kernel, depth):
    reach = kernel // 2

    def near(place, size):
        return range(max(place - reach, 0), min(place + reach + 1, size))

    rows = [[1] * width] * height
    for _ in range(depth):
        rows = [
            [
                sum(rows[i][j] for i in near(y, height) for j in near(x, width)) / kernel**2
                for x in range(width)
            ]
            for y in range(height)
        ]
    return rows
