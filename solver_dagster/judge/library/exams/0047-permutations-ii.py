# Signature: (i32[]) -> i32[][]
"""A model-written exam for problem 47."""

from itertools import permutations

SIZES = {"tiny": (1, 4), "wide": (1, 5), "medium": (5, 6), "max": (8, 8)}


def reference(nums):
    return sorted(set(permutations(nums)))


def fast(nums):
    orders = [[]]
    for x in nums:  # It goes in only before its first equal, so no order comes twice.
        orders = [
            [*order[:i], x, *order[i:]] for order in orders for i in range([*order, x].index(x) + 1)
        ]
    return orders


def valid(nums):
    return 1 <= len(nums) <= 8 and max(map(abs, nums)) <= 10


def generate(rng, kind):
    values = (
        range(-1, 3) if kind == "tiny" else [-10, 10, *rng.sample(range(-9, 10), rng.randint(0, 3))]
    )
    return [rng.choices(values, k=rng.randint(*SIZES[kind]))]
