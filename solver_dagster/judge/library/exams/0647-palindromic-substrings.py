# Signature: (string) -> i32
"""A model-written exam for problem 647."""

from itertools import combinations
from string import ascii_lowercase


def reference(s):
    parts = (s[start:end] for start, end in combinations(range(len(s) + 1), 2))
    return sum(part == part[::-1] for part in parts)


def fast(s):
    text = "^#" + "#".join(s) + "#$"
    radius, centre, edge = [0] * len(text), 0, 0
    for at in range(1, len(text) - 1):
        reach = min(edge - at, radius[2 * centre - at]) if at < edge else 0
        while text[at - reach - 1] == text[at + reach + 1]:
            reach += 1
        radius[at] = reach
        if at + reach > edge:
            centre, edge = at, at + reach
    return sum((reach + 1) // 2 for reach in radius)


def valid(s):
    return spelled(s, 1, 1000)


def generate(rng, kind):
    length = size(rng, kind, 1, 80, 1000)
    s = word(rng, alphabet(rng, kind), length)
    mirrored = s[: (length + 1) // 2] + s[: length // 2][::-1]
    return [rng.choice([s, s, mirrored, (s[:2] * length)[:length]])]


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
