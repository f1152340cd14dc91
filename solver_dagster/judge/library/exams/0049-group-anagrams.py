# Signature: (string[]) -> string[][]
"""A model-written exam for problem 49."""

import re
from itertools import groupby
from string import ascii_lowercase

SIZES = {"tiny": (1, 6), "wide": (2, 8), "medium": (15, 60), "max": (10**4, 10**4)}


def reference(strs):
    groups = []
    for word in strs:
        group = next((group for group in groups if sorted(group[0]) == sorted(word)), [])
        if not group:
            groups.append(group)
        group.append(word)
    return groups


def fast(strs):
    return [list(group) for _, group in groupby(sorted(strs, key=sorted), key=sorted)]


def valid(strs):
    return 1 <= len(strs) <= 10**4 and all(re.fullmatch("[a-z]{0,100}", word) for word in strs)


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    longest = 3 if kind == "tiny" else rng.choice([4, 12, 12, 100])
    letters = rng.choice(["ab", "abcd", "xyz", ascii_lowercase, ascii_lowercase])
    stems = [rng.choices(letters, k=rng.randint(0, longest)) for _ in range(n // 2 + 1)]
    if (
        kind == "wide"
    ):  # These defeat a key of counts written side by side, or of a product that wraps.
        stems += rng.choice([[], [], ["a" + "b" * 11, "a" * 11 + "b"], ["a" * 64 + "b", "a" * 65]])
    return [["".join(rng.sample(stem, len(stem))) for stem in rng.choices(stems, k=n)]]
