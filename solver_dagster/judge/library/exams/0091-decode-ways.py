# Signature: (string) -> i32
"""A model-written exam for problem 91."""

import re
import string
from functools import cache
from itertools import pairwise

SIZES = {"tiny": (1, 5), "wide": (4, 14), "medium": (15, 45), "max": (100, 100)}
CODES = [str(number) for number in range(1, 27)]


@cache
def reference(s):
    return sum(reference(s[len(code) :]) for code in CODES if s.startswith(code)) if s else 1


def fast(s):
    before, ways = 0, 1
    for a, b in pairwise("0" + s):
        before, ways = ways, ways * (b != "0") + before * ("10" <= a + b <= "26")
    return ways


def valid(s):
    return bool(re.fullmatch("[0-9]{1,100}", s)) and fast(s) < 2**31


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    pieces = rng.choice(
        [string.digits, "0112267", CODES, CODES, "12", ["1", "2", "10", "20", "26", "27"]]
    )
    s = rng.choices(pieces, k=n)
    if rng.random() < 0.2:
        s[rng.randrange(n)] = "0"
    s = "".join(s)[:n]
    while not valid(s):
        i = rng.randrange(n)
        s = s[:i] + "9" + s[i + 1 :]
    return [s]
