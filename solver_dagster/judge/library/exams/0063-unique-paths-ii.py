# Signature: (i32[][]) -> i32
"""A model-written exam for problem 63."""

from functools import cache
from itertools import product

SIZES = {"tiny": (1, 4), "wide": (1, 8), "medium": (9, 17), "max": (100, 100)}


def reference(grid):
    @cache
    def paths(r, c):
        if r == len(grid) or c == len(grid[0]) or grid[r][c]:
            return 0
        return (
            1 if (r + 1, c + 1) == (len(grid), len(grid[0])) else paths(r + 1, c) + paths(r, c + 1)
        )

    return paths(0, 0)


def fast(grid):
    paths = [0, 1] + [0] * (len(grid[0]) - 1)
    for row in grid:
        for c, blocked in enumerate(row, 1):
            paths[c] = 0 if blocked else paths[c] + paths[c - 1]
    return paths[-1]


def valid(grid):
    return (
        1 <= len(grid) <= 100
        and all(1 <= len(row) == len(grid[0]) <= 100 and set(row) <= {0, 1} for row in grid)
        and fast(grid) <= 2 * 10**9
    )


def generate(rng, kind):
    m, n = rng.randint(*SIZES[kind]), rng.randint(*SIZES[kind])
    if kind != "max":
        share = rng.choice([0.03, 0.1, 0.25])
        return [[[int(rng.random() < share) for _ in range(n)] for _ in range(m)]]
    # A winding way through walls, widened for as long as the paths are few enough.
    grid, r, c, way = [[1] * n for _ in range(m)], 0, 0, [(0, 0)]
    for down in rng.sample([0, 1] * (n - 1), 2 * (n - 1)):
        way.append((r := r + down, c := c + 1 - down))
    for r, c in way:
        grid[r][c] = 0
    while True:
        wider = [row[:] for row in grid]
        for r, c in rng.sample(way, 4):
            for i, j in product(range(r, min(m, r + 4)), range(c, min(n, c + 4))):
                wider[i][j] = 0
        if not valid(wider):
            return [grid]
        grid = wider
