# Signature: (string, string) -> string
"""A model-written exam for problem 43."""

import re
import string

SIZES = {"tiny": (1, 3), "wide": (1, 22), "medium": (20, 80), "max": (200, 200)}


def reference(num1, num2):
    return str(int(num1) * int(num2))


def fast(num1, num2):
    total = 0
    for digit in num2:
        total = total * 10 + int(num1) * int(digit)
    return str(total)


def valid(num1, num2):
    return all(re.fullmatch("0|[1-9][0-9]{0,199}", num) for num in (num1, num2))


def generate(rng, kind):
    def number():
        digits = rng.choice([string.digits, string.digits, "9", "0", "0019"])
        rest = "".join(rng.choices(digits, k=rng.randint(*SIZES[kind]) - 1))
        return "0" if rng.random() < 0.07 else rng.choice("1234567899") + rest

    return [number(), number()]
