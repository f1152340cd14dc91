# Signature: (string, string) -> i32
"""A model-written exam for problem 28."""

import re
from string import ascii_lowercase

SIZES = {"tiny": (1, 8), "wide": (4, 24), "medium": (30, 300), "max": (10**4, 10**4)}


def reference(haystack, needle):
    return next((i for i in range(len(haystack)) if haystack.startswith(needle, i)), -1)


def fast(haystack, needle):
    return haystack.find(needle)


def valid(haystack, needle):
    return all(re.fullmatch("[a-z]{1,10000}", text) for text in (haystack, needle))


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    letters = "ab" if kind == "tiny" else rng.choice(["a", "ab", "aab", ascii_lowercase])
    needle = "".join(rng.choices(letters, k=rng.randint(1, rng.choice([n // 3 + 1, n]))))
    haystack = ""
    while len(haystack) < n:  # False starts that overlap the match test a search's way back.
        haystack += needle[: rng.randint(0, len(needle))] + rng.choice(["", rng.choice(letters)])
    needle = rng.choice(
        [needle, needle, needle[:-1] + "z", haystack[n // 2 : n], haystack[:n] + "a"]
    )
    return [haystack[:n], needle[: 10**4]]
