# Signature: (string, string) -> bool
"""A model-written exam for problem 87."""

import re
from functools import cache
from itertools import chain, product
from string import ascii_lowercase

SIZES = {"tiny": (1, 5), "wide": (4, 9), "medium": (10, 16), "max": (30, 30)}


def reference(s1, s2):
    @cache
    def scrambles(a, b):
        return a == b or (
            sorted(a) == sorted(b)
            and any(
                (scrambles(a[:i], b[:i]) and scrambles(a[i:], b[i:]))
                or (scrambles(a[:i], b[-i:]) and scrambles(a[i:], b[:-i]))
                for i in range(1, len(a))
            )
        )

    return scrambles(s1, s2)


def fast(s1, s2):
    # Bit j of places[size][i]: so many letters of s1 from i on can become those of s2 from j on.
    places = {1: [sum(1 << j for j, b in enumerate(s2) if a == b) for a in s1]}
    for size in range(2, len(s1) + 1):
        places[size] = [0] * (len(s1) - size + 1)
        for i, cut in product(range(len(s1) - size + 1), range(1, size)):
            left, right = places[cut][i], places[size - cut][i + cut]
            places[size][i] |= (left & right >> cut) | (right & left >> size - cut)
    return bool(places[len(s1)][0])


def valid(s1, s2):
    return len(s1) == len(s2) and all(re.fullmatch("[a-z]{1,30}", s) for s in (s1, s2))


def generate(rng, kind):
    def scrambled(s):
        if len(s) == 1:
            return s
        cut = rng.randrange(1, len(s))
        return list(chain(*rng.sample([scrambled(s[:cut]), scrambled(s[cut:])], 2)))

    n, letters = rng.randint(*SIZES[kind]), rng.choice(["ab", "abc", "abcde", ascii_lowercase])
    s1 = rng.choices(letters, k=n)
    if n > 9 and rng.random() < 0.3:  # Nearly every cut looks right, but the core is no scramble.
        cut = rng.randint(0, n - 4)
        return ["".join([*s1[:cut], core, *s1[cut + 4 :]]) for core in ("wxyz", "xzwy")]
    s2 = rng.choice([scrambled(s1), scrambled(s1), rng.sample(s1, n)])
    i, j = rng.randrange(n), rng.randrange(n)
    if rng.random() < 0.4:
        s2[i], s2[j] = s2[j], rng.choice([s2[i], s2[i], rng.choice(letters)])
    return ["".join(s1), "".join(s2)]
