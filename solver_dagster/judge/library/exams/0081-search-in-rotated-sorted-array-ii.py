# Signature: (i32[], i32) -> bool
"""A model-written exam for problem 81."""

from bisect import bisect_right
from itertools import pairwise

SIZES = {"tiny": (1, 8), "wide": (3, 14), "medium": (20, 200), "max": (5000, 5000)}


def reference(nums, target):
    return target in nums


def fast(nums, target):
    nums.sort()
    return nums[bisect_right(nums, target) - 1] == target


def valid(nums, target):
    return (
        1 <= len(nums) <= 5000
        and max(map(abs, [*nums, target])) <= 10**4
        and sum(a > b for a, b in pairwise([*nums, nums[0]])) <= 1
    )


def generate(rng, kind):
    n, top = rng.randint(*SIZES[kind]), 3 if kind == "tiny" else 10**4
    values = [-top, top, *rng.choices(range(-top, top + 1), k=rng.choice([2, n]))]
    nums = rng.choices(values, k=n)
    if rng.random() < 0.5:  # A few values hide among equal ones, so the ends tell nothing.
        hidden = rng.randint(1, min(n, 3))
        nums[hidden:] = [rng.choice(values)] * (n - hidden)
    target, cut = (
        rng.choice([nums[0], nums[0], rng.choice(values), rng.randint(-top, top)]),
        rng.randrange(n),
    )
    nums.sort()
    return [nums[cut:] + nums[:cut], target]
