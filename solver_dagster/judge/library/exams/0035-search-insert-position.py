# Signature: (i32[], i32) -> i32
"""A model-written exam for problem 35."""

from bisect import bisect_left

SIZES = {"tiny": (1, 6), "wide": (1, 12), "medium": (20, 200), "max": (10**4, 10**4)}


def reference(nums, target):
    return sum(x < target for x in nums)


def fast(nums, target):
    return bisect_left(nums, target)


def valid(nums, target):
    return (
        1 <= len(nums) <= 10**4
        and nums == sorted(set(nums))
        and max(map(abs, [*nums, target])) <= 10**4
    )


def generate(rng, kind):
    top = 5 if kind == "tiny" else 10**4
    nums = sorted(rng.sample(range(-top, top + 1), rng.randint(*SIZES[kind])))
    return [
        nums,
        rng.choice(
            [-top, top, nums[0], nums[-1], rng.choice(nums), *rng.sample(range(-top, top), 3)]
        ),
    ]
