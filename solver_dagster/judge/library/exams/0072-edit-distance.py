# Signature: (string, string) -> i32
"""A model-written exam for problem 72."""

import re
from functools import cache
from string import ascii_lowercase

SIZES = {"tiny": (0, 5), "wide": (0, 10), "medium": (15, 30), "max": (500, 500)}


def reference(word1, word2):
    @cache
    def edits(a, b):
        if not a or not b:
            return len(a + b)
        return min(edits(a[1:], b) + 1, edits(a, b[1:]) + 1, edits(a[1:], b[1:]) + (a[0] != b[0]))

    return edits(word1, word2)


def fast(word1, word2):
    row = range(len(word2) + 1)
    for i, a in enumerate(word1, 1):
        above, row = row, [i]
        for b, diagonal, up in zip(word2, above, above[1:], strict=False):
            row.append(diagonal if a == b else 1 + min(diagonal, up, row[-1]))
    return row[-1]


def valid(word1, word2):
    return all(re.fullmatch("[a-z]{0,500}", word) for word in (word1, word2))


def generate(rng, kind):
    letters = rng.choice(["ab", "abc"] if kind == "tiny" else ["ab", "abcd", ascii_lowercase])
    word, other = ("".join(rng.choices(letters, k=rng.randint(*SIZES[kind]))) for _ in range(2))
    edited = "".join(
        rng.choice([c] * 5 + ["", rng.choice(letters), c + rng.choice(letters)]) for c in word
    )
    return [word, rng.choice([other, edited[:500]])]
