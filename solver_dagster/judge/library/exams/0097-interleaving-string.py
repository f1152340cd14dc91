# Signature: (string, string, string) -> bool
"""A model-written exam for problem 97."""

from functools import cache
from string import ascii_lowercase

SIZES = {"tiny": (0, 3), "wide": (0, 8), "medium": (10, 35), "max": (100, 100)}


def reference(s1, s2, s3):
    @cache
    def weaves(a, b, c):
        if not c:
            return not a and not b
        return (a[:1] == c[0] and weaves(a[1:], b, c[1:])) or (
            b[:1] == c[0] and weaves(a, b[1:], c[1:])
        )

    return weaves(s1, s2, s3)


def fast(s1, s2, s3):
    taken = {0}  # How many letters may have come from s1.
    for done, c in enumerate(s3):
        taken = {i + 1 for i in taken if s1.startswith(c, i)} | {
            i for i in taken if s2.startswith(c, done - i)
        }
    return len(s1) + len(s2) == len(s3) and bool(taken)


def valid(s1, s2, s3):
    return (
        len(s1) <= 100
        and len(s2) <= 100
        and len(s3) <= 200
        and set(s1 + s2 + s3) <= set(ascii_lowercase)
    )


def generate(rng, kind):
    letters = rng.choice(["ab", "abc"] if kind == "tiny" else ["a", "ab", "aaab", ascii_lowercase])
    s1, s2 = ("".join(rng.choices(letters, k=rng.randint(*SIZES[kind]))) for _ in range(2))
    turns = [iter(s1)] * len(s1) + [iter(s2)] * len(s2)
    s3 = [next(turn) for turn in rng.sample(turns, len(turns))]
    if s3 and rng.random() < 0.6:
        i, j = rng.choice([len(s3) - 1, rng.randrange(len(s3))]), rng.randrange(len(s3))
        s3[i], s3[j] = s3[j], rng.choice([s3[i], s3[i], "b", "", s3[i] + "a"])
    return [s1, s2, "".join(s3)[:200]]
