# Signature: (string, string) -> bool
"""A model-written exam for problem 242."""

from collections import Counter
from string import ascii_lowercase


def reference(s, t):
    return sorted(s) == sorted(t)


def fast(s, t):
    return Counter(s) == Counter(t)


def valid(s, t):
    return spelled(s, 1, 5 * 10**4) and spelled(t, 1, 5 * 10**4)


def generate(rng, kind):
    letters = alphabet(rng, kind)
    s = word(rng, letters, size(rng, kind, 1, 300, 5 * 10**4))
    t, change = rng.sample(s, len(s)), rng.randrange(8)
    if change == 0:
        t[-1] = rng.choice(letters)
    elif change == 1:
        t = t[1:] or t * 2
    elif change == 2:  # The character codes keep their sum.
        s, t = "ad" + s[2:], ["b", "c", *s[2:]]
    elif change == 3:  # The counts differ by an even number, or by what a byte holds.
        run = 256 if len(s) >= 256 else 2
        s, t = "y" * run + s[run:], [*s[run:], *"z" * run]
    return rng.sample([s, "".join(t)], 2)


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
