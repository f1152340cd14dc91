# Signature: (string[]) -> string
"""A model-written exam for problem 14."""

import re
from string import ascii_lowercase

SIZES = {"tiny": (1, 4), "wide": (1, 8), "medium": (10, 40), "max": (200, 200)}


def reference(strs):
    prefix = strs[0]
    while not all(s.startswith(prefix) for s in strs):
        prefix = prefix[:-1]
    return prefix


def fast(strs):
    first, last = min(strs), max(strs)
    return next((first[:i] for i, c in enumerate(first) if c != last[i]), first)


def valid(strs):
    return 1 <= len(strs) <= 200 and all(re.fullmatch("[a-z]{0,200}", s) for s in strs)


def generate(rng, kind):
    letters = "ab" if kind == "tiny" else rng.choice(["a", "ab", ascii_lowercase])
    stem = "".join(rng.choices(letters, k=rng.randint(*SIZES[kind])))
    strs = [stem] * rng.randint(*SIZES[kind])
    for i in rng.choices(range(len(strs)), k=rng.randint(0, 3)):
        cut, other = rng.randrange(len(stem)), rng.choice(letters)
        strs[i] = rng.choice(
            [stem[:cut], stem[:cut] + other + stem[cut + 1 :], (other + stem)[:200]]
        )
    return [strs]
