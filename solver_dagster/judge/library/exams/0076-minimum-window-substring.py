# Signature: (string, string) -> string
"""A model-written exam for problem 76."""

import re
from collections import Counter, defaultdict
from string import ascii_letters

SIZES = {"tiny": (1, 8), "wide": (5, 16), "medium": (20, 50), "max": (10**5, 10**5)}


def reference(s, t):
    parts = (s[i : i + n] for n in range(len(t), len(s) + 1) for i in range(len(s) - n + 1))
    return next((part for part in parts if all(part.count(c) >= t.count(c) for c in t)), "")


def shortest_windows(s, t):
    """Their length, and where they start."""
    needed, missing, start, starts = Counter(t), len(t), 0, defaultdict(list)
    for end, c in enumerate(s, 1):
        missing -= needed[c] > 0
        needed[c] -= 1
        if not missing:
            while needed[s[start]] < 0:
                needed[s[start]] += 1
                start += 1
            starts[end - start].append(start)
    return min(starts.items(), default=(0, [0]))


def fast(s, t):
    length, starts = shortest_windows(s, t)
    return s[starts[0] : starts[0] + length]


def valid(s, t):
    if not all(re.fullmatch("[A-Za-z]{1,100000}", text) for text in (s, t)):
        return False
    length, starts = shortest_windows(s, t)
    return all(s.startswith(s[starts[0] : starts[0] + length], start) for start in starts)


def generate(rng, kind):
    while True:
        n = rng.randint(*SIZES[kind])
        letters = rng.choice(["ab", "abA"] if kind == "tiny" else ["abc", "azAZ", ascii_letters])
        s = "".join(rng.choices(letters, k=n))
        length = rng.choice([n // 10, n // 2, n]) if kind == "max" else rng.randint(1, n // 2 + 1)
        t = "".join(rng.choice([rng.sample(s, length)] * 2 + [rng.choices(letters, k=length)]))
        if valid(s, t):
            return [s, t]
