# Model-written. It follows prelude.py.
# ruff: noqa
def reference(matrix):
    found = []
    while matrix:
        found += matrix[0]
        matrix = list(zip(*matrix[1:]))[::-1]
    return found


fast = reference


def valid(matrix):
    return 1 <= len(matrix) <= 10 and all(
        within(row, 1, 10, -100, 100) and len(row) == len(matrix[0]) for row in matrix
    )


def generate(rng, kind):
    m, n = size(rng, kind, 1, 10, 10), size(rng, kind, 1, 10, 10)
    return [[numbers(rng, kind, n, -100, 100) for _ in range(m)]]
