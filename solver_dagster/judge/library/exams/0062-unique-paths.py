# Signature: (i32, i32) -> i32
"""A model-written exam for problem 62."""

import math
from itertools import accumulate

SIZES = {"tiny": (1, 7), "wide": (1, 100), "medium": (8, 25), "max": (100, 100)}


def reference(m, n):
    paths = [1] * n
    for _ in range(m - 1):
        paths = list(accumulate(paths))
    return paths[-1]


def fast(m, n):
    return math.comb(m + n - 2, m - 1)


def valid(m, n):
    return 1 <= m <= 100 and 1 <= n <= 100 and fast(m, n) <= 2 * 10**9


def generate(rng, kind):
    m = rng.choice([100, rng.randint(10, 100), 17]) if kind == "max" else rng.randint(*SIZES[kind])
    widest = max(n for n in range(1, SIZES[kind][1] + 1) if valid(m, n))
    return rng.sample(
        [m, widest if kind == "max" else rng.choice([widest, rng.randint(1, widest)])], 2
    )
