# Signature: (i32[]) -> i32
"""A model-written exam for problem 198."""

from functools import cache


def reference(nums):
    @cache
    def best(at):
        return max(best(at + 1), nums[at] + best(at + 2)) if at < len(nums) else 0

    return best(0)


def fast(nums):
    taken = passed = 0
    for value in nums:
        taken, passed = passed + value, max(taken, passed)
    return max(taken, passed)


def valid(nums):
    return within(nums, 1, 100, 0, 400)


def generate(rng, kind):
    return [numbers(rng, kind, size(rng, kind, 1, 60, 100), 0, 400)]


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
