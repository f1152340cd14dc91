# Signature: (i32[]) -> i32[]
"""A model-written exam for problem 238."""

from itertools import accumulate
from math import prod
from operator import mul


def reference(nums):
    return [prod(nums[:at] + nums[at + 1 :]) for at in range(len(nums))]


def fast(nums):
    before = accumulate(nums, mul, initial=1)
    after = list(accumulate(reversed(nums[1:]), mul, initial=1))
    return list(map(mul, before, reversed(after)))


def valid(nums):
    def fit(values):
        return all(-(2**31) <= value < 2**31 for value in values)

    return (
        within(nums, 2, 10**5, -30, 30)
        and fit(accumulate(nums, mul))
        and fit(accumulate(reversed(nums), mul))
        and fit(fast(nums))
    )


def generate(rng, kind):
    count = size(rng, kind, 2, 100, 10**5)
    nums, room = rng.choices([1, -1], k=count), 2**31 - 1 if count < 1000 else 3000
    pool = (
        [-3, -2, 2, 3, 4]
        if kind == "tiny"
        else [-30, 30, 2, rng.randint(-30, -2), rng.randint(2, 30)]
    )
    for at in rng.sample(range(count), min(count, rng.randint(1, 12))):
        if abs(value := rng.choice(pool)) <= room:
            nums[at], room = value, room // abs(value)
    for _ in range(rng.choice([0, 0, 1, 2])):
        nums[rng.randrange(count)] = 0
    return [nums]


def within(values, fewest, most, low, high):
    return (
        fewest <= len(values) <= most
        and low <= min(values, default=low)
        and max(values, default=high) <= high
    )


def size(rng, kind, least, medium, most):
    if kind == "max":
        return most
    return rng.randint(medium // 4, medium) if kind == "medium" else rng.randint(least, 9)
