# Signature: (string) -> i32
"""A model-written exam for problem 58."""

import re
from string import ascii_letters

SIZES = {"tiny": (1, 7), "wide": (1, 20), "medium": (30, 300), "max": (10**4, 10**4)}


def reference(s):
    return len(s.split()[-1])


def fast(s):
    end = len(s.rstrip(" "))
    return end - s.rfind(" ", 0, end) - 1


def valid(s):
    return bool(re.fullmatch("[A-Za-z ]{1,10000}", s) and s.strip())


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    s = rng.choices(rng.choice(["aZ ", "a  ", " ", ascii_letters, ascii_letters + " " * 9]), k=n)
    s[rng.choice([0, rng.randrange(n)])] = rng.choice(ascii_letters)
    return ["".join(s)]
