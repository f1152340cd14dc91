# Signature: (i32[][]), changing argument 1
"""A model-written exam for problem 48."""

SIZES = {"tiny": (1, 3), "wide": (1, 5), "medium": (6, 19), "max": (20, 20)}


def reference(matrix):
    n = len(matrix)
    return [[matrix[n - 1 - c][r] for c in range(n)] for r in range(n)]


def fast(matrix):
    return list(zip(*reversed(matrix), strict=False))


def valid(matrix):
    return 1 <= len(matrix) <= 20 and all(
        len(row) == len(matrix) and max(map(abs, row)) <= 1000 for row in matrix
    )


def generate(rng, kind):
    n, whole = rng.randint(*SIZES[kind]), range(-1000, 1001)
    values = range(-1, 6) if kind == "tiny" else rng.choice([whole, whole, [-1000, 0, 1000]])
    return [[rng.choices(values, k=n) for _ in range(n)]]
