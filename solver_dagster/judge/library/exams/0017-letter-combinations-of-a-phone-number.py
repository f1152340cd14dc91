# Signature: (string) -> string[]
"""A model-written exam for problem 17."""

import re
from itertools import product

SIZES = {"tiny": (0, 2), "wide": (1, 4), "medium": (3, 4), "max": (4, 4)}
KEYS = {
    "2": "abc",
    "3": "def",
    "4": "ghi",
    "5": "jkl",
    "6": "mno",
    "7": "pqrs",
    "8": "tuv",
    "9": "wxyz",
}


def reference(digits):
    return ["".join(word) for word in product(*map(KEYS.get, digits)) if word]


def fast(digits):
    words = [""] if digits else []
    for digit in digits:
        words = [word + c for word in words for c in KEYS[digit]]
    return words


def valid(digits):
    return bool(re.fullmatch("[2-9]{0,4}", digits))


def generate(rng, kind):
    return [
        "".join(rng.choices("79" if kind == "max" else "23456789", k=rng.randint(*SIZES[kind])))
    ]
