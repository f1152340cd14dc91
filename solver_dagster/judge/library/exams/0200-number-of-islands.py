# Signature: (char[][]) -> i32
"""A model-written exam for problem 200."""


def reference(grid):
    land = {(r, c) for r, row in enumerate(grid) for c, cell in enumerate(row) if cell == "1"}
    count = 0
    while land:
        count, island = count + 1, [land.pop()]
        for cell in island:
            for near in around(grid, *cell):
                if near in land:
                    land.remove(near)
                    island.append(near)
    return count


def fast(grid):
    width = len(grid[0]) + 1
    cells = list("0".join(map("".join, grid)) + "0" * width)
    count = 0
    for start, cell in enumerate(cells):
        if cell == "1":
            count, island = count + 1, [start]
            for at in island:
                if cells[at] == "1":
                    cells[at] = "0"
                    island += at - 1, at + 1, at - width, at + width
    return count


def valid(grid):
    return is_grid(grid, 300) and all(set(row) <= {"0", "1"} for row in grid)


def generate(rng, kind):
    rows, columns = sides(rng, kind, 20, 300)
    shape = rng.randrange(8)
    if shape == 0:  # One winding strip.
        cells = [
            [r % 2 == 0 or c == (r // 2 % 2) * (columns - 1) for c in range(columns)]
            for r in range(rows)
        ]
    elif shape == 1:
        cells = [[(r + c) % 2 == 0 for c in range(columns)] for r in range(rows)]
    else:
        share = rng.choice([0.2, 0.4, 0.5, 0.6, 0.7, 1])
        cells = [[rng.random() < share for _ in range(columns)] for _ in range(rows)]
    return [[["01"[cell] for cell in row] for row in cells]]


def sides(rng, kind, medium, most):
    if kind == "max":
        return rng.choice([(most, most)] * 6 + [(1, most), (most, 1)])
    longest = medium if kind == "medium" else 5
    return rng.randint(1, longest), rng.randint(1, longest)


def is_grid(grid, most):
    widths = set(map(len, grid))
    return 1 <= len(grid) <= most and len(widths) == 1 and 1 <= widths.pop() <= most


def around(grid, r, c):
    steps = (r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)
    return [(y, x) for y, x in steps if 0 <= y < len(grid) and 0 <= x < len(grid[0])]
