# Signature: (i32[]) -> i32
"""A model-written exam for problem 53."""

from itertools import accumulate

SIZES = {"tiny": (1, 8), "wide": (1, 12), "medium": (20, 150), "max": (10**5, 10**5)}


def reference(nums):
    return max(max(accumulate(nums[start:])) for start in range(len(nums)))


def fast(nums):
    return max(accumulate(nums, lambda run, x: max(run, 0) + x))


def valid(nums):
    return 1 <= len(nums) <= 10**5 and max(map(abs, nums)) <= 10**4


def generate(rng, kind):
    top = 5 if kind == "tiny" else 10**4
    mixed = range(-top, top + 1)
    values = rng.choice([mixed, mixed, mixed, range(-top, 0), [-top, 0, top], [top], [-top]])
    return [rng.choices(values, k=rng.randint(*SIZES[kind]))]
