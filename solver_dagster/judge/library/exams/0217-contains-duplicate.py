# Signature: (i32[]) -> bool
"""A model-written exam for problem 217."""

from itertools import combinations


def reference(nums):
    return any(one == other for one, other in combinations(nums, 2))


def fast(nums):
    return len(set(nums)) < len(nums)


def valid(nums):
    return within(nums, 1, 10**5, -(10**9), 10**9)


def generate(rng, kind):
    count = size(rng, kind, 1, 150, 10**5)
    if kind == "wide" and rng.random() < 0.5:
        return [numbers(rng, kind, count, -(10**9), 10**9)]
    reach = count if kind == "tiny" else rng.choice([count, 10**9])
    nums = rng.sample(range(-reach, reach + 1), count)
    if rng.random() < 0.3:
        nums.sort(reverse=rng.random() < 0.5)
    if rng.random() < 0.5:
        nums[rng.choice([-1, rng.randrange(count)])] = nums[rng.choice([0, count - 2, count // 2])]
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


def numbers(rng, kind, count, low, high):
    if kind == "tiny":
        return rng.choices(range(max(low, -4), min(high, rng.choice([2, 5, 9])) + 1), k=count)
    few = [low, low + 1, high - 1, high, rng.randint(low, high)]
    values = rng.choices(rng.choice([few, range(low, high + 1), range(low, high + 1)]), k=count)
    order = rng.randrange(5)
    return sorted(values, reverse=order == 1) if order < 2 else values
