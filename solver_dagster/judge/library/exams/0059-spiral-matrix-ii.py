# Signature: (i32) -> i32[][]
"""A model-written exam for problem 59."""

SIZES = {"tiny": (1, 6), "wide": (1, 20), "medium": (10, 20), "max": (19, 20)}


def reference(n):
    matrix = [[0] * n for _ in range(n)]
    r, c, down, right = 0, 0, 0, 1
    for number in range(1, n * n + 1):
        matrix[r][c] = number
        if matrix[(r + down) % n][(c + right) % n]:
            down, right = right, -down
        r, c = r + down, c + right
    return matrix


def fast(n):
    def number(r, c):
        ring = min(r, c, n - 1 - r, n - 1 - c)
        side, steps = n - 2 * ring, r + c - 2 * ring
        return n * n - side * side + 1 + (steps if r <= c else 4 * (side - 1) - steps)

    return [[number(r, c) for c in range(n)] for r in range(n)]


def valid(n):
    return 1 <= n <= 20


def generate(rng, kind):
    return [rng.randint(*SIZES[kind])]
