# Signature: (i32) -> i32
"""A model-written exam for problem 70."""

import math

SIZES = {"tiny": (1, 12), "wide": (1, 45), "medium": (30, 45), "max": (44, 45)}


def reference(n):
    return sum(math.comb(n - doubles, doubles) for doubles in range(n // 2 + 1))


def fast(n):
    below, ways = 0, 1
    for _ in range(n):
        below, ways = ways, below + ways
    return ways


def valid(n):
    return 1 <= n <= 45


def generate(rng, kind):
    return [rng.randint(*SIZES[kind])]
