# Signature: (i32[], i32) -> i32[]
"""A model-written exam for problem 347."""

from collections import Counter


def reference(nums, k):
    return sorted(set(nums), key=nums.count, reverse=True)[:k]


def fast(nums, k):
    return [value for value, _ in Counter(nums).most_common(k)]


def fair_counts(nums):
    """The values of k that part no tie."""
    counts = [*sorted(Counter(nums).values(), reverse=True), 0]
    return [k for k in range(1, len(counts)) if counts[k - 1] > counts[k]]


def valid(nums, k):
    return within(nums, 1, 10**5, -(10**4), 10**4) and k in fair_counts(nums)


def generate(rng, kind):
    count = size(rng, kind, 1, 200, 10**5)
    pool = numbers(rng, kind, rng.choice([count, count // 3 + 1]), -(10**4), 10**4)
    nums = rng.choices(pool, k=count)
    return [nums, rng.choice(fair_counts(nums))]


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
