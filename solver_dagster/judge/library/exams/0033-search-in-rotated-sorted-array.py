# Signature: (i32[], i32) -> i32
"""A model-written exam for problem 33."""

from bisect import bisect_left
from itertools import pairwise

SIZES = {"tiny": (1, 7), "wide": (1, 12), "medium": (20, 200), "max": (5000, 5000)}


def reference(nums, target):
    return nums.index(target) if target in nums else -1


def fast(nums, target):
    i = bisect_left(nums, (target < nums[0], target), key=lambda x: (x < nums[0], x))
    return i if nums[i : i + 1] == [target] else -1


def valid(nums, target):
    return (
        1 <= len(nums) <= 5000
        and max(map(abs, [*nums, target])) <= 10**4
        and sum(a >= b for a, b in pairwise([*nums, nums[0]])) == 1
    )


def generate(rng, kind):
    top, n = 5 if kind == "tiny" else 10**4, rng.randint(*SIZES[kind])
    nums = sorted(rng.sample(range(-top, top + 1), n))
    if rng.random() < 0.2:
        nums[0], nums[-1] = -top, top
    cut = rng.choice([0, 1, n - 1, rng.randrange(n), rng.randrange(n)])
    target = rng.choice([nums[0], nums[-1], rng.choice(nums), *rng.sample(range(-top, top + 1), 2)])
    return [nums[cut:] + nums[:cut], target]
