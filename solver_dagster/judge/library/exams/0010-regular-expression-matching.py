# Signature: (string, string) -> bool
"""A model-written exam for problem 10."""

import re
from functools import cache
from string import ascii_lowercase

SIZES = {"tiny": (1, 4), "wide": (1, 8), "medium": (8, 14), "max": (20, 20)}


def reference(s, p):
    @cache
    def matches(s, p):
        if not p:
            return not s
        first = bool(s) and p[0] in (".", s[0])
        if p[1:2] == "*":
            return matches(s, p[2:]) or (first and matches(s[1:], p))
        return first and matches(s[1:], p[1:])

    return matches(s, p)


def fast(s, p):
    ends = {0}
    for c, star in re.findall(r"(.)(\*?)", p):
        after = set(ends) if star else set()
        for i in range(len(s)):
            if i in (after if star else ends) and c in (".", s[i]):
                after.add(i + 1)
        ends = after
    return len(s) in ends


def valid(s, p):
    return len(p) <= 20 and bool(
        re.fullmatch("[a-z]{1,20}", s) and re.fullmatch(r"([a-z.]\*?)+", p)
    )


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    if kind == "max" and rng.random() < 0.5:  # The worst for backtracking.
        return ["a" * 19 + "b", "a*" * 10]
    letters = rng.choice(["ab", "abc"] if kind == "tiny" else ["ab", "abc", ascii_lowercase])
    s = p = ""
    while len(p) < n:
        c, star = rng.choice([".", *rng.choices(letters, k=3)]), rng.choice(["", "*"])
        p += c + star
        s += "".join(rng.choices(letters if c == "." else c, k=rng.randint(0, 4) if star else 1))
    if not s or rng.random() < 0.5:
        i = rng.randint(0, len(s))
        s = s[:i] + rng.choice(letters) + s[i + rng.randint(0, 1) :]
    return [s[:20], p[:20]]
