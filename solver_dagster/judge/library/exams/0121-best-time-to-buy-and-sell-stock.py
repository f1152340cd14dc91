# Signature: (i32[]) -> i32
"""A model-written exam for problem 121."""

from itertools import accumulate, combinations


def reference(prices):
    return max([0] + [sold - paid for paid, sold in combinations(prices, 2)])


def fast(prices):
    return max(price - least for price, least in zip(prices, accumulate(prices, min)))


def valid(prices):
    return within(prices, 1, 10**5, 0, 10**4)


def generate(rng, kind):
    return [numbers(rng, kind, size(rng, kind, 1, 150, 10**5), 0, 10**4)]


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
