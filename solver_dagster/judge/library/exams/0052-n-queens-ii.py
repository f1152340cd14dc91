# Signature: (i32) -> i32
"""A model-written exam for problem 52."""

from itertools import permutations

SIZES = {"tiny": (1, 5), "wide": (1, 7), "medium": (8, 8), "max": (9, 9)}


def reference(n):
    return sum(
        len({c + r for r, c in enumerate(queens)})
        == n
        == len({c - r for r, c in enumerate(queens)})
        for queens in permutations(range(n))
    )


def fast(n):
    def count(columns, left, right):
        free = [1 << c for c in range(n) if not (columns | left | right) >> c & 1]
        return (columns == 2**n - 1) + sum(
            count(columns | bit, (left | bit) << 1, (right | bit) >> 1) for bit in free
        )

    return count(0, 0, 0)


def valid(n):
    return 1 <= n <= 9


def generate(rng, kind):
    return [rng.randint(*SIZES[kind])]
