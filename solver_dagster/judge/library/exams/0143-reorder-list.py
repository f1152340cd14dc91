# Signature: (list), changing argument 1
"""A model-written exam for problem 143."""

from collections import deque


def reference(head):
    left, order = deque(head), []
    while left:
        order.append(left.pop() if len(order) % 2 else left.popleft())
    return order


def fast(head):
    return [value for pair in zip(head, head[::-1]) for value in pair][: len(head)]


def valid(head):
    return within(head, 1, 5 * 10**4, 1, 1000)


def generate(rng, kind):
    count = size(rng, kind, 1, 200, 5 * 10**4 - rng.randrange(2))
    return [numbers(rng, kind, count, 1, 1000)]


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
