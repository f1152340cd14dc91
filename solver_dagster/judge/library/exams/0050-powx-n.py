# Signature: (f64, i32) -> f64
"""A model-written exam for problem 50."""

import math


def reference(x, n):
    return math.pow(x, n)


def fast(x, n):
    base, result = x if n >= 0 else 1 / x, 1.0
    for bit in f"{abs(n):b}":
        result *= result * (base if bit == "1" else 1)
    return result


def valid(x, n):
    if not (-100 < x < 100 and -(2**31) <= n < 2**31):
        return False
    return n > 0 if x == 0 else n * math.log10(abs(x)) <= 4


def generate(rng, kind):
    while True:
        if kind == "tiny":
            x, n = rng.choice([0, 0.1, 0.5, 1, 1.5, 2, 3]), rng.randint(-6, 6)
        elif kind == "max" or rng.random() < 0.3:
            x = rng.choice([0, 0.00001, 0.99999, 1, 1, 1, 1.00001, 2, 99.99999])
            n = rng.choice([-(2**31), -(2**31), 1 - 2**31, 2**31 - 2, 2**31 - 1])
        else:  # The power is neither too large nor lost in the tolerance.
            n = rng.choice([-1, 1]) * rng.randint(1, 10 ** rng.randint(1, 5))
            x = round(10 ** (rng.uniform(-2, 4) / n), 5)
        if valid(x, n):
            return [float(x * rng.choice([-1, 1])), n]
