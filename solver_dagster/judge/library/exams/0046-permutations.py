# Signature: (i32[]) -> i32[][]
"""A model-written exam for problem 46."""

from itertools import permutations

SIZES = {"tiny": (1, 3), "wide": (1, 4), "medium": (5, 5), "max": (6, 6)}


def reference(nums):
    return list(permutations(nums))


def fast(nums):
    orders = [[]]
    for x in nums:
        orders = [[*order[:i], x, *order[i:]] for order in orders for i in range(len(order) + 1)]
    return orders


def valid(nums):
    return 1 <= len(set(nums)) == len(nums) <= 6 and max(map(abs, nums)) <= 10


def generate(rng, kind):
    top = 2 if kind == "tiny" else 10
    return [rng.sample(range(-top, top + 1), rng.randint(*SIZES[kind]))]
