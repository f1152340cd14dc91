# Signature: (i32, i32) -> i32
"""A model-written exam for problem 29."""

import math
from fractions import Fraction

LOW, HIGH = -(2**31), 2**31 - 1


def reference(dividend, divisor):
    return min(HIGH, math.trunc(Fraction(dividend, divisor)))


def fast(dividend, divisor):
    quotient = abs(dividend) // abs(divisor)
    return min(HIGH, quotient) if (dividend < 0) == (divisor < 0) else -quotient


def valid(dividend, divisor):
    return LOW <= dividend <= HIGH and LOW <= divisor <= HIGH and divisor != 0


def generate(rng, kind):
    def number():
        size = rng.choice(
            [1, 2, HIGH, 2**31, 2 ** rng.randint(0, 31), rng.randint(1, 2 ** rng.randint(1, 31))]
        )
        return min(HIGH, size * rng.choice([-1, 1]))

    if kind == "tiny":
        return [rng.randint(-20, 20), rng.randint(1, 8) * rng.choice([-1, 1])]
    if kind == "max":
        return [rng.choice([LOW, LOW + 1, HIGH]), rng.choice([-3, -2, -1, 1, 2, 3])]
    return [number(), number()]
