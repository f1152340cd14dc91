# Signature: (i32[]) -> i32
"""A model-written exam for problem 128."""

from collections import Counter


def reference(nums):
    best = 0
    for start in nums:
        length = 0
        while start + length in nums:
            length += 1
        best = max(best, length)
    return best


def fast(nums):
    starts = Counter(value - rank for rank, value in enumerate(sorted(set(nums))))
    return max(starts.values(), default=0)


def valid(nums):
    return within(nums, 0, 10**5, -(10**9), 10**9)


def generate(rng, kind):
    count = size(rng, kind, 0, 60, 10**5)
    if kind == "tiny":
        return [numbers(rng, kind, count, -9, 9)]
    # Short numbers let more of the largest inputs fit into their budget of bytes.
    low = -(count // 4) if kind == "max" else rng.choice([-(10**9), -(count // 2), 10**9 - count])
    shape = rng.choice([0, 1, 1, 1, 2]) if kind == "max" else rng.randrange(4)
    if shape == 0:
        nums = list(range(low, low + count))
    elif shape == 1:  # Many copies of a long run's first value.
        nums = [low] * (count - count // 2) + list(range(low, low + count // 2))
    elif shape == 2:
        nums = rng.choices(range(low, low + count + 1), k=count)
    else:
        nums = numbers(rng, kind, count, -(10**9), 10**9)
    if rng.random() < 0.6:
        rng.shuffle(nums)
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
