# Signature: (string) -> i32
"""A model-written exam for problem 8."""

import re
import string
from string import ascii_letters

SIZES = {"tiny": (0, 6), "wide": (0, 25), "medium": (20, 200), "max": (200, 200)}
ALPHABET = ascii_letters + string.digits + " +-."


def reference(s):
    found = re.match(r" *([+-]?[0-9]+)", s)
    return max(-(2**31), min(2**31 - 1, int(found[1]))) if found else 0


def fast(s):
    s, value = s.lstrip(" "), 0
    for c in s[1:] if s.startswith(("+", "-")) else s:
        if not c.isdigit():
            break
        value = value * 10 + int(c)
    return -min(value, 2**31) if s.startswith("-") else min(value, 2**31 - 1)


def valid(s):
    return len(s) <= 200 and set(s) <= set(ALPHABET)


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    if kind == "tiny":
        return ["".join(rng.choices("  +-00179.ae", k=n))]
    edge = 2 ** rng.choice([31, 31, 31, 32, 63, 64, 128]) + rng.randint(-9, 9)
    s = " " * rng.choice([0, 0, 1, n // 3]) + rng.choice(["", "", "-", "-", "+", "+-", "- "])
    s += "0" * rng.choice([0, 0, 1, n // 2])
    s += str(rng.choice([edge, edge, rng.randrange(10**9), rng.randrange(10**n)]))
    s += "".join(rng.choices(rng.choice([ALPHABET, " 1", ".e5"]), k=max(0, n - len(s))))
    return [s[:200]]
