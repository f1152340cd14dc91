# Signature: (i32[][]), changing argument 1
"""A model-written exam for problem 73."""

SIZES = {"tiny": (1, 4), "wide": (1, 6), "medium": (7, 25), "max": (200, 200)}


def reference(matrix):
    columns = list(zip(*matrix, strict=False))
    return [
        [0 if 0 in row or 0 in column else x for x, column in zip(row, columns, strict=False)]
        for row in matrix
    ]


def fast(matrix):
    kept = [all(column) for column in zip(*matrix, strict=False)]
    return [
        [x * keep for x, keep in zip(row, kept, strict=False)] if all(row) else [0] * len(row)
        for row in matrix
    ]


def valid(matrix):
    return 1 <= len(matrix) <= 200 and all(
        1 <= len(row) == len(matrix[0]) <= 200 and min(row) >= -(2**31) and max(row) < 2**31
        for row in matrix
    )


def generate(rng, kind):
    m, n = rng.randint(*SIZES[kind]), rng.randint(*SIZES[kind])
    values = [-1, 1, 2, 3]
    if kind in ("wide", "medium"):  # Values that a solution may take for an unused marker.
        values += [
            -(2**31),
            1 - 2**31,
            2**31 - 1,
            2**31 - 2,
            -(10**6),
            10**9,
            rng.randint(4, 10**9),
        ]
    matrix = [rng.choices(values, k=n) for _ in range(m)]
    for _ in range(rng.choice([0, 1, 1, 2, 3, m, m * n // 2])):
        matrix[rng.choice([0, *rng.choices(range(m), k=3)])][
            rng.choice([0, *rng.choices(range(n), k=3)])
        ] = 0
    return [matrix]
