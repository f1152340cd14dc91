# Signature: (i32, i32) -> string
"""A model-written exam for problem 60."""

import math
from itertools import islice, permutations

SIZES = {"tiny": (1, 4), "wide": (4, 7), "medium": (8, 8), "max": (9, 9)}


def reference(n, k):
    return "".join(next(islice(permutations("123456789"[:n]), k - 1, None)))


def fast(n, k):
    digits, rank, order = list(range(1, n + 1)), k - 1, ""
    while digits:
        i, rank = divmod(rank, math.factorial(len(digits) - 1))
        order += str(digits.pop(i))
    return order


def valid(n, k):
    return 1 <= n <= 9 and 1 <= k <= math.factorial(n)


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    total, block = math.factorial(n), math.factorial(rng.randint(1, n))
    border = block * rng.randint(1, total // block) + rng.randint(0, 1)
    return [
        n,
        min(total, rng.choice([total, border, rng.randint(1, total), rng.randint(1, total)])),
    ]
