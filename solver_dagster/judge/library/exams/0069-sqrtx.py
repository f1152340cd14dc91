# Signature: (i32) -> i32
"""A model-written exam for problem 69."""

import math
from bisect import bisect_right

SIZES = {"tiny": (0, 12), "wide": (0, 4000), "medium": (4000, 46340), "max": (46339, 46341)}


def reference(x):
    return math.isqrt(x)


def fast(x):
    return bisect_right(range(2**16), x, key=lambda root: root * root) - 1


def valid(x):
    return 0 <= x < 2**31


def generate(rng, kind):
    root = rng.randint(*SIZES[kind])
    return [max(0, min(2**31 - 1, root * root + rng.choice([-1, 0, 1, rng.randint(0, 2 * root)])))]
