# Signature: (string) -> string
"""A model-written exam for problem 5."""

import string
from string import ascii_letters

SIZES = {"tiny": (1, 8), "wide": (1, 20), "medium": (30, 100), "max": (1000, 1000)}
ALPHABET = ascii_letters + string.digits


def reference(s):
    parts = (s[i : i + n] for n in range(len(s), 0, -1) for i in range(len(s) - n + 1))
    return next(part for part in parts if part == part[::-1])


def fast(s):
    best = ""
    for end in range(1, len(s) + 1):  # One more character makes the best at most two longer.
        for start in (end - len(best) - 2, end - len(best) - 1):
            if start >= 0 and (part := s[start:end]) == part[::-1]:
                best = part
                break
    return best


def check(args, got):
    return (
        isinstance(got, str)
        and got in args[0]
        and got == got[::-1]
        and len(got) == len(fast(args[0]))
    )


def valid(s):
    return 1 <= len(s) <= 1000 and set(s) <= set(ALPHABET)


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    letters = rng.choice(["ab", "abc", "aA0"] if kind == "tiny" else ["a", "ab", "aA0", ALPHABET])
    s = rng.choices(letters, k=n)
    if rng.random() < 0.5:
        start, end = sorted(rng.sample(range(n + 1), 2))
        for i in range((end - start) // 2):
            s[end - 1 - i] = s[start + i]
    if rng.random() < 0.4:
        s[rng.choice([n // 2, rng.randrange(n)])] = "c"
    return ["".join(s)]
