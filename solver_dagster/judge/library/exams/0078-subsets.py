# Signature: (i32[]) -> i32[][]
"""A model-written exam for problem 78."""

from itertools import combinations

SIZES = {"tiny": (1, 3), "wide": (1, 5), "medium": (6, 8), "max": (10, 10)}


def reference(nums):
    return [subset for size in range(len(nums) + 1) for subset in combinations(nums, size)]


def fast(nums):
    return [[x for i, x in enumerate(nums) if mask >> i & 1] for mask in range(2 ** len(nums))]


def valid(nums):
    return 1 <= len(set(nums)) == len(nums) <= 10 and max(map(abs, nums)) <= 10


def generate(rng, kind):
    top = 2 if kind == "tiny" else 10
    return [rng.sample(range(-top, top + 1), rng.randint(*SIZES[kind]))]
