# Signature: (i32) -> i32
"""A model-written exam for problem 96."""

import math
from functools import cache

SIZES = {"tiny": (1, 6), "wide": (1, 19), "medium": (12, 19), "max": (18, 19)}


@cache
def reference(n):
    return sum(reference(root - 1) * reference(n - root) for root in range(1, n + 1)) if n else 1


def fast(n):
    return math.comb(2 * n, n) // (n + 1)


def valid(n):
    return 1 <= n <= 19


def generate(rng, kind):
    return [rng.randint(*SIZES[kind])]
