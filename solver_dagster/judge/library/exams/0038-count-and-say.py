# Signature: (i32) -> string
"""A model-written exam for problem 38."""

import re
from itertools import groupby

SIZES = {"tiny": (1, 10), "wide": (1, 30), "medium": (20, 30), "max": (29, 30)}


def reference(n):
    term = "1"
    for _ in range(n - 1):
        term = "".join(f"{len(list(run))}{digit}" for digit, run in groupby(term))
    return term


def fast(n):
    return "1" if n == 1 else re.sub(r"(.)\1*", lambda run: f"{len(run[0])}{run[1]}", fast(n - 1))


def valid(n):
    return 1 <= n <= 30


def generate(rng, kind):
    return [rng.randint(*SIZES[kind])]
