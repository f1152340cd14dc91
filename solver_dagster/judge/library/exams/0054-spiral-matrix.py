# Signature: (i32[][]) -> i32[]
"""A model-written exam for problem 54."""

from itertools import product

SIZES = {"tiny": (1, 3), "wide": (1, 6), "medium": (1, 10), "max": (10, 10)}


def reference(matrix):
    unseen = set(product(range(len(matrix)), range(len(matrix[0]))))
    r, c, down, right, order = 0, -1, 0, 1, []
    while unseen:
        if (r + down, c + right) not in unseen:
            down, right = right, -down
        r, c = r + down, c + right
        unseen.remove((r, c))
        order.append(matrix[r][c])
    return order


def fast(matrix):
    return [*matrix[0], *fast(list(zip(*matrix[1:], strict=False))[::-1])] if matrix else []


def valid(matrix):
    return 1 <= len(matrix) <= 10 and all(
        1 <= len(row) == len(matrix[0]) <= 10 and max(map(abs, row)) <= 100 for row in matrix
    )


def generate(rng, kind):
    m, n = rng.randint(*SIZES[kind]), rng.randint(*SIZES[kind])
    values = range(-1, 7) if kind == "tiny" else rng.choice([range(-100, 101), [-100, -1, 0, 100]])
    return [[rng.choices(values, k=n) for _ in range(m)]]
