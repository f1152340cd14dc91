# Signature: (i32) -> i32[]
"""A model-written exam for problem 89."""

from itertools import pairwise

SIZES = {"tiny": (1, 5), "wide": (1, 10), "medium": (11, 14), "max": (15, 16)}


def reference(n):
    codes = [0]
    for bit in range(n):
        codes += [code + 2**bit for code in reversed(codes)]
    return codes


def fast(n):
    return [i ^ i >> 1 for i in range(2**n)]


def check(args, got):
    return (
        isinstance(got, list)
        and all(type(code) is int for code in got)
        and sorted(got) == list(range(2 ** args[0]))
        and got[0] == 0
        and all((a ^ b).bit_count() == 1 for a, b in pairwise([*got, 0]))
    )


def valid(n):
    return 1 <= n <= 16


def generate(rng, kind):
    return [rng.randint(*SIZES[kind])]
