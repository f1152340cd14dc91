# Signature: (string, string) -> i32
"""A model-written exam for problem 1143."""

from collections import Counter
from functools import cache
from string import ascii_lowercase


def reference(text1, text2):
    @cache
    def best(i, j):
        if i == len(text1) or j == len(text2):
            return 0
        return (
            1 + best(i + 1, j + 1) if text1[i] == text2[j] else max(best(i + 1, j), best(i, j + 1))
        )

    return best(0, 0)


def fast(text1, text2):
    """A row of the table is one integer, with a bit set wherever the row steps up."""
    places, row = Counter(), 0
    for at, letter in enumerate(text1):
        places[letter] |= 1 << at
    for letter in text2:
        either = row | places[letter]
        row = either & ~(either - (row << 1 | 1))
    return row.bit_count()


def valid(text1, text2):
    return spelled(text1, 1, 1000) and spelled(text2, 1, 1000)


def generate(rng, kind):
    letters = alphabet(rng, kind)
    others = letters if rng.random() < 0.8 else alphabet(rng, kind)
    return [word(rng, each, size(rng, kind, 1, 50, 1000)) for each in (letters, others)]


def spelled(text, shortest, longest, letters=ascii_lowercase):
    return shortest <= len(text) <= longest and set(text) <= set(letters)


def size(rng, kind, least, medium, most):
    if kind == "max":
        return most
    return rng.randint(medium // 4, medium) if kind == "medium" else rng.randint(least, 9)


def alphabet(rng, kind):
    return rng.sample(
        ascii_lowercase, rng.choice([1, 2, 2, 3] if kind == "tiny" else [1, 2, 4, 26])
    )


def word(rng, letters, length):
    return "".join(rng.choices(letters, k=length))
