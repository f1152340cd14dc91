# Signature: (string, string) -> bool
"""A model-written exam for problem 44."""

import re
from collections import Counter
from functools import cache
from string import ascii_lowercase

SIZES = {"tiny": (0, 5), "wide": (0, 12), "medium": (20, 60), "max": (300, 600)}


def reference(s, p):
    @cache
    def matches(i, j):
        if j == len(p):
            return i == len(s)
        if p[j] == "*":
            return matches(i, j + 1) or (i < len(s) and matches(i + 1, j))
        return i < len(s) and p[j] in ("?", s[i]) and matches(i + 1, j + 1)

    return matches(0, 0)


def fast(s, p):
    places, everywhere = Counter(), (2 << len(s)) - 1
    for i, c in enumerate(s):
        places[c] |= 1 << i
    places["?"], ends = everywhere >> 1, 1  # Bit i: the pattern so far matches s[:i].
    for c in p:
        ends = everywhere & -(ends & -ends) if c == "*" else (ends & places[c]) << 1
    return bool(ends >> len(s))


def valid(s, p):
    return bool(re.fullmatch("[a-z]{0,2000}", s) and re.fullmatch("[a-z?*]{0,2000}", p))


def generate(rng, kind):
    # LeetCode accepts a table of all pairs of places, so one input has the full size.
    if kind == "max" and rng.random() < 0.5:
        return ["ab" * 1000, "a?" * 999 + "*b"]
    letters = "ab" if kind == "tiny" else rng.choice(["a", "ab", "ab", ascii_lowercase])
    s = "".join(rng.choices(letters, k=rng.randint(*SIZES[kind])))
    stars = rng.choice([0.2, 2, 2, 8])
    p = [rng.choices([c, "?", "*", c + "*"], [6, 2, stars, stars / 4])[0] for c in s]
    p = re.sub(r"\*.", lambda pair: rng.choice([pair[0], "*"]), "".join(p))
    if rng.random() < 0.6:
        i = rng.choice([len(p), rng.randint(0, len(p))])
        p = p[:i] + rng.choice("abz?*") + p[i + rng.randint(0, 1) :]
    return [s, p[:2000]]
