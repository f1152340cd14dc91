# Signature: (list[]) -> list
"""A model-written exam for problem 23."""

import heapq

SIZES = {"tiny": (0, 4), "wide": (1, 7), "medium": (8, 30), "max": (10**4, 10**4)}


def reference(lists):
    return sorted(x for values in lists for x in values)


def fast(lists):
    return list(heapq.merge(*lists))


def valid(lists):
    return (
        len(lists) <= 10**4
        and sum(map(len, lists)) <= 10**4
        and all(len(values) <= 500 and values == sorted(values) for values in lists)
        and all(abs(x) <= 10**4 for values in lists for x in values)
    )


def generate(rng, kind):
    k = rng.randint(*SIZES[kind])
    lengths = [rng.randint(0, 3 if kind == "tiny" else 8) for _ in range(k)]
    if kind == "max":
        lengths = rng.choice([[1] * k, [500] * 20, [500] * 20, [100] * 100, [0] * (k - 1) + [500]])
    whole = range(-(10**4), 10**4 + 1)
    values = range(-2, 4) if kind == "tiny" else rng.choice([whole, whole, [-(10**4), 0, 10**4]])
    return [[sorted(rng.choices(values, k=length)) for length in lengths]]
