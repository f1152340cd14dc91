# Signature: (i32) -> bool
"""A model-written exam for problem 9."""

import string

SIZES = {"tiny": (1, 4), "wide": (1, 10), "medium": (5, 10), "max": (10, 10)}


def reference(x):
    return str(x) == str(x)[::-1]


def fast(x):
    rest, flipped = x, 0
    while rest > 0:
        rest, flipped = rest // 10, flipped * 10 + rest % 10
    return flipped == x


def valid(x):
    return -(2**31) <= x < 2**31


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    half = rng.choices(rng.choice(["01", "012", string.digits]), k=(n + 1) // 2)
    half[0] = rng.choice("12" if n == 10 else "123456789")
    digits = half + half[: n // 2][::-1]
    if rng.random() < 0.4:
        digits[rng.randrange(n)] = rng.choice("00123456789")
    x = int("".join(digits)) * rng.choice([1, 1, 1, 1, -1])
    return [max(-(2**31), min(2**31 - 1, x))]
