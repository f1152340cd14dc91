# Signature: (i32, i32) -> i32[][]
"""A model-written exam for problem 77."""

from itertools import combinations

SIZES = {"tiny": (1, 6), "wide": (7, 11), "medium": (12, 13), "max": (20, 20)}


def reference(n, k):
    return list(combinations(range(1, n + 1), k))


def fast(n, k):
    chosen = [()]
    for highest in range(n - k + 1, n + 1):
        chosen = [
            (*some, x) for some in chosen for x in range(some[-1] + 1 if some else 1, highest + 1)
        ]
    return chosen


def valid(n, k):
    return 1 <= k <= n <= 20


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    return [n, rng.choice([1, 2, 4, 16, 19, 20]) if kind == "max" else rng.randint(1, n)]
