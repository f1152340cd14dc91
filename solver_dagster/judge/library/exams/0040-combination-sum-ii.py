# Signature: (i32[], i32) -> i32[][]
"""A model-written exam for problem 40."""

from collections import Counter
from functools import cache

SIZES = {"tiny": (1, 7), "wide": (1, 10), "medium": (11, 30), "max": (100, 100)}


def reference(candidates, target):
    chosen = {()}
    for x in sorted(candidates):
        chosen |= {(*some, x) for some in chosen if sum(some) + x <= target}
    return sorted(some for some in chosen if sum(some) == target)


def fast(candidates, target):
    counts = list(Counter(candidates).items())

    @cache
    def ways(i, left):
        if i == len(counts):
            return [] if left else [[]]
        x, count = counts[i]
        return [
            [x] * times + rest
            for times in range(min(count, left // x) + 1)
            for rest in ways(i + 1, left - times * x)
        ]

    return ways(0, target)


def valid(candidates, target):
    return (
        1 <= len(candidates) <= 100 and all(1 <= x <= 50 for x in candidates) and 1 <= target <= 30
    )


def generate(rng, kind):
    top = 5 if kind == "tiny" else rng.choice([1, 2, 4, 30, 50])
    candidates = rng.choices(range(1, top + 1), k=rng.randint(*SIZES[kind]))
    some = sum(rng.choices(candidates, k=rng.randint(1, 4)))
    return [
        candidates,
        30 if kind == "max" else min(30, rng.choice([some, rng.randint(1, 3 * top)])),
    ]
