# Signature: (i32[]) -> i32
"""A model-written exam for problem 300."""

from bisect import bisect_left


def reference(nums):
    ending = []
    for value in nums:
        ending.append(1 + max((n for n, last in zip(ending, nums) if last < value), default=0))
    return max(ending)


def fast(nums):
    tails = []
    for value in nums:
        at = bisect_left(tails, value)
        tails[at : at + 1] = [value]
    return len(tails)


def valid(nums):
    return within(nums, 1, 2500, -(10**4), 10**4)


def generate(rng, kind):
    return [numbers(rng, kind, size(rng, kind, 1, 120, 2500), -(10**4), 10**4)]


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


def numbers(rng, kind, count, low, high):
    if kind == "tiny":
        return rng.choices(range(max(low, -4), min(high, rng.choice([2, 5, 9])) + 1), k=count)
    few = [low, low + 1, high - 1, high, rng.randint(low, high)]
    values = rng.choices(rng.choice([few, range(low, high + 1), range(low, high + 1)]), k=count)
    order = rng.randrange(5)
    return sorted(values, reverse=order == 1) if order < 2 else values
