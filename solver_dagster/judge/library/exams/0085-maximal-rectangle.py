# Signature: (char[][]) -> i32
"""A model-written exam for problem 85."""

SIZES = {"tiny": (1, 4), "wide": (1, 7), "medium": (8, 14), "max": (200, 200)}


def reference(matrix):
    best = 0
    for top in range(len(matrix)):
        filled = ["1"] * len(matrix[0])  # The columns with only ones, from the top row to this one.
        for height, row in enumerate(matrix[top:], 1):
            filled = list(map(min, filled, row))
            best = max(best, height * max(map(len, "".join(filled).split("0"))))
    return best


def fast(matrix):
    heights, best = [0] * len(matrix[0]), 0
    for row in matrix:
        heights = [
            height + 1 if cell == "1" else 0 for height, cell in zip(heights, row, strict=False)
        ]
        padded, rising = [*heights, 0, -1], [-1]
        for i in range(len(row) + 1):
            while padded[rising[-1]] > padded[i]:
                best = max(best, padded[rising.pop()] * (i - rising[-1] - 1))
            rising.append(i)
    return best


def valid(matrix):
    return 1 <= len(matrix) <= 200 and all(
        1 <= len(row) == len(matrix[0]) <= 200 and set(row) <= {"0", "1"} for row in matrix
    )


def generate(rng, kind):
    m, n = rng.randint(*SIZES[kind]), rng.randint(*SIZES[kind])
    zeros = rng.choice([0, 0.001, 0.05, 0.5] if kind == "max" else [0.1, 0.2, 0.3, 0.6])
    return [[rng.choices("01", [zeros, 1 - zeros], k=n) for _ in range(m)]]
