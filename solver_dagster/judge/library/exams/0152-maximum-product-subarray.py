# Signature: (i32[]) -> i32
"""A model-written exam for problem 152."""

from itertools import accumulate
from operator import mul


def reference(nums):
    return max(max(accumulate(nums[start:], mul)) for start in range(len(nums)))


def extremes(nums):
    """The least and the greatest product that ends at each place."""
    low = high = 1
    for value in nums:
        low, _, high = sorted([value, low * value, high * value])
        yield low, high


def fast(nums):
    return max(high for _, high in extremes(nums))


def valid(nums):
    """Every run's product has to fit, which is the stricter of the problem's two editions."""
    return within(nums, 1, 2 * 10**4, -10, 10) and all(
        low >= -(2**31) and high < 2**31 for low, high in extremes(nums)
    )


def generate(rng, kind):
    count = size(rng, kind, 1, 100, 2 * 10**4)
    pool = range(-3, 4) if kind == "tiny" else rng.choice([range(-10, 11), [-10, 10], [-2, -1, 2]])
    filler = rng.choice([[0], [1, -1], [1, -1, 1, -1, 0]])
    nums, product = [], 1
    for value in rng.choices(pool, k=count):
        if abs(product * value) >= 2**31:
            value = rng.choice(filler)
        nums.append(value)
        product = product * value or 1
    return [nums[:: rng.choice([1, -1])]]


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
