# Signature: (i32[]) -> i32
"""A model-written exam for problem 213."""

from functools import cache


def reference(nums):
    @cache
    def best(at, took_first):
        if at >= len(nums) or (took_first and at == len(nums) - 1):
            return 0
        return max(best(at + 1, took_first), nums[at] + best(at + 2, took_first or at == 0))

    return best(0, False)


def fast(nums):
    def along(row):
        taken = passed = 0
        for value in row:
            taken, passed = passed + value, max(taken, passed)
        return max(taken, passed)

    return max(nums[0], along(nums[1:]), along(nums[:-1]))


def valid(nums):
    return within(nums, 1, 100, 0, 1000)


def generate(rng, kind):
    return [numbers(rng, kind, size(rng, kind, 1, 60, 100), 0, 1000)]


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
