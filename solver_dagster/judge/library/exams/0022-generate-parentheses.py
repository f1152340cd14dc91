# Signature: (i32) -> string[]
"""A model-written exam for problem 22."""

from functools import cache

SIZES = {"tiny": (1, 4), "wide": (1, 8), "medium": (5, 8), "max": (8, 8)}


def reference(n):
    found = {""}
    for _ in range(n):
        found = {s[:i] + "()" + s[i:] for s in found for i in range(len(s) + 1)}
    return sorted(found)


@cache
def fast(n):
    return [f"({a}){b}" for i in range(n) for a in fast(i) for b in fast(n - 1 - i)] or [""]


def valid(n):
    return 1 <= n <= 8


def generate(rng, kind):
    return [rng.randint(*SIZES[kind])]
