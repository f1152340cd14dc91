# Signature: (i32[]) -> i32, changing argument 1
"""A model-written exam for problem 26."""

from itertools import groupby

SIZES = {"tiny": (1, 7), "wide": (1, 12), "medium": (20, 300), "max": (3 * 10**4, 3 * 10**4)}


def reference(nums):
    return sorted(set(nums))


def fast(nums):
    return [x for x, _ in groupby(nums)]


def valid(nums):
    return (
        1 <= len(nums) <= 3 * 10**4 and nums == sorted(nums) and -100 <= nums[0] <= nums[-1] <= 100
    )


def generate(rng, kind):
    whole = range(-100, 101)
    values = (
        range(-2, 3)
        if kind == "tiny"
        else rng.choice([whole, whole, [-100, 0, 100], [rng.choice(whole)]])
    )
    return [sorted(rng.choices(values, k=rng.randint(*SIZES[kind])))]
