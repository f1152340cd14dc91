# Signature: (i32[][]) -> i32
"""A model-written exam for problem 64."""

import math
from functools import cache

SIZES = {"tiny": (1, 4), "wide": (1, 7), "medium": (8, 25), "max": (200, 200)}


def reference(grid):
    @cache
    def cheapest(r, c):
        before = [cheapest(i, j) for i, j in ((r - 1, c), (r, c - 1)) if i >= 0 and j >= 0]
        return grid[r][c] + min(before, default=0)

    return cheapest(len(grid) - 1, len(grid[0]) - 1)


def fast(grid):
    costs = [math.inf, 0] + [math.inf] * (len(grid[0]) - 1)
    for row in grid:
        for c, x in enumerate(row, 1):
            costs[c] = x + min(costs[c], costs[c - 1])
    return costs[-1]


def valid(grid):
    return 1 <= len(grid) <= 200 and all(
        1 <= len(row) == len(grid[0]) <= 200 and min(row) >= 0 and max(row) <= 200 for row in grid
    )


def generate(rng, kind):
    m, n = rng.randint(*SIZES[kind]), rng.randint(*SIZES[kind])
    values = (
        range(6) if kind == "tiny" else rng.choice([range(201), range(201), [0, 200], [199, 200]])
    )
    return [[rng.choices(values, k=n) for _ in range(m)]]
