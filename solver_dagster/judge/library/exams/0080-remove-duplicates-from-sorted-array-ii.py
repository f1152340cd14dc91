# Signature: (i32[]) -> i32, changing argument 1
"""A model-written exam for problem 80."""

from itertools import groupby

SIZES = {"tiny": (1, 8), "wide": (1, 14), "medium": (20, 200), "max": (3 * 10**4, 3 * 10**4)}


def reference(nums):
    return [x for x, run in groupby(nums) for _ in list(run)[:2]]


def fast(nums):
    return [x for i, x in enumerate(nums) if i < 2 or nums[i - 2] != x]


def valid(nums):
    return 1 <= len(nums) <= 3 * 10**4 and nums == sorted(nums) and max(map(abs, nums)) <= 10**4


def generate(rng, kind):
    n, top = rng.randint(*SIZES[kind]), 2 if kind == "tiny" else 10**4
    values = [-top, top, *rng.choices(range(-top, top + 1), k=rng.choice([1, n // 3, n]))]
    return [sorted(rng.choices(values, k=n))]
