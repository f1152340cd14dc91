# Signature: (i32[][], i32) -> bool
"""A model-written exam for problem 74."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

SIZES = {"tiny": (1, 3), "wide": (1, 6), "medium": (7, 20), "max": (100, 100)}


def reference(matrix, target):
    return any(target in row for row in matrix)


def fast(matrix, target):
    row = matrix[bisect_right(matrix, target, key=min) - 1]
    return bisect_left(row, target) < bisect_right(row, target)


def valid(matrix, target):
    return (
        1 <= len(matrix) <= 100
        and all(1 <= len(row) == len(matrix[0]) <= 100 and row == sorted(row) for row in matrix)
        and all(above[-1] < below[0] for above, below in pairwise(matrix))
        and max(-matrix[0][0], matrix[-1][-1], abs(target)) <= 10**4
    )


def generate(rng, kind):
    m, n = rng.randint(*SIZES[kind]), rng.randint(*SIZES[kind])
    top = 7 if kind == "tiny" else 10**4
    values = sorted(rng.sample(range(-top, top + 1), m * n))
    matrix = [values[start : start + n] for start in range(0, m * n, n)]
    if rng.random() < 0.3:
        matrix = [sorted(rng.choices(row, k=n)) for row in matrix]
    row = rng.choice(matrix)
    target = rng.choice(
        [row[0], row[-1], rng.choice(row), row[0] - 1, row[-1] + 1, rng.choice([-top, top])]
    )
    return [matrix, max(-top, min(top, target))]
