# Signature: (i32[]) -> i32[][]
"""A model-written exam for problem 90."""

from collections import Counter
from itertools import combinations

SIZES = {"tiny": (1, 4), "wide": (1, 6), "medium": (7, 9), "max": (10, 10)}


def reference(nums):
    return sorted(
        {subset for size in range(len(nums) + 1) for subset in combinations(sorted(nums), size)}
    )


def fast(nums):
    subsets = [[]]
    for x, count in Counter(nums).items():
        subsets = [subset + [x] * times for subset in subsets for times in range(count + 1)]
    return subsets


def valid(nums):
    return 1 <= len(nums) <= 10 and max(map(abs, nums)) <= 10


def generate(rng, kind):
    values = range(-1, 3) if kind == "tiny" else rng.choice([range(-10, 11), [-10, 0, 1, 10]])
    return [rng.choices(values, k=rng.randint(*SIZES[kind]))]
