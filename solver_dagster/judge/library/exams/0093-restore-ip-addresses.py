# Signature: (string) -> string[]
"""A model-written exam for problem 93."""

import re
import string
from itertools import combinations

SIZES = {"tiny": (1, 6), "wide": (4, 12), "medium": (7, 14), "max": (12, 20)}
OCTETS = {str(number) for number in range(256)}


def reference(s):
    splits = ((s[:i], s[i:j], s[j:k], s[k:]) for i, j, k in combinations(range(1, len(s)), 3))
    return [".".join(parts) for parts in splits if OCTETS.issuperset(parts)]


def fast(s):
    def addresses(rest, parts):
        if parts == 1:
            return [rest] if rest in OCTETS else []
        return [
            f"{rest[:size]}.{tail}"
            for size in (1, 2, 3)
            if rest[:size] in OCTETS
            for tail in addresses(rest[size:], parts - 1)
        ]

    return addresses(s, 4)


def valid(s):
    return bool(re.fullmatch("[0-9]{1,20}", s))


def generate(rng, kind):
    if kind != "tiny" and rng.random() < 0.5:
        return [
            "".join(
                rng.choices(
                    ["0", "00", "01", "10", "100", "249", "255", "256", str(rng.randrange(300))],
                    k=4,
                )
            )
        ]
    return [
        "".join(
            rng.choices(rng.choice(["012", "1256", string.digits]), k=rng.randint(*SIZES[kind]))
        )
    ]
