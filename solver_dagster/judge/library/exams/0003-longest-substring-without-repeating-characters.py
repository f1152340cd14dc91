# Signature: (string) -> i32
"""A model-written exam for problem 3."""

import string
from string import ascii_letters, punctuation

SIZES = {"tiny": (0, 8), "wide": (1, 30), "medium": (100, 400), "max": (5 * 10**4, 5 * 10**4)}
ALPHABET = ascii_letters + string.digits + punctuation + " "


def reference(s):
    best = 0
    for start in range(len(s)):
        end = start
        while end < len(s) and s[end] not in s[start:end]:
            end += 1
        best = max(best, end - start)
    return best


def fast(s):
    last, start, best = {}, 0, 0
    for i, c in enumerate(s):
        start = max(start, last.get(c, -1) + 1)
        last[c], best = i, max(best, i - start + 1)
    return best


def valid(s):
    return len(s) <= 5 * 10**4 and set(s) <= set(ALPHABET)


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    letters = (
        rng.choice(["ab", "abcd", "aA 1"])
        if kind == "tiny"
        else "".join(rng.sample(ALPHABET, rng.choice([1, 5, 26, 95, 95])))
    )
    if rng.random() < 0.25:
        return [(letters * n)[:n]]
    return ["".join(rng.choices(letters, k=n))]
