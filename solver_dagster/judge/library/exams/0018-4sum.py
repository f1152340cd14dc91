# Signature: (i32[], i32) -> i32[][]
"""A model-written exam for problem 18."""

from collections import defaultdict
from itertools import combinations

SIZES = {"tiny": (1, 9), "wide": (4, 10), "medium": (12, 20), "max": (200, 200)}


def reference(nums, target):
    return sorted({four for four in combinations(sorted(nums), 4) if sum(four) == target})


def fast(nums, target):
    nums, found, earlier_pairs = sorted(nums), set(), defaultdict(set)
    for i, x in enumerate(nums):
        for y in set(nums[i + 1 :]):
            found.update((*pair, x, y) for pair in earlier_pairs.get(target - x - y, ()))
        for y in set(nums[:i]):
            earlier_pairs[x + y].add((y, x))
    return sorted(found)


def valid(nums, target):
    return 1 <= len(nums) <= 200 and max(map(abs, [*nums, target])) <= 10**9


def generate(rng, kind):
    top = 3 if kind == "tiny" else 10**9 if kind == "wide" else rng.choice([0, 10, 5000, 10**9])
    values = range(-top, top + 1)
    if kind == "wide":
        values = rng.choice([[top, -top, 0], [top, top - 1], [-top, 1 - top], values])
    nums = rng.choices(values, k=rng.randint(*SIZES[kind]))
    total = sum(rng.sample(nums, min(4, len(nums))))
    wrapped = (total + 2**31) % 2**32 - 2**31  # What a sum in 32 bits would make of it.
    return [nums, max(-(10**9), min(10**9, wrapped))]
