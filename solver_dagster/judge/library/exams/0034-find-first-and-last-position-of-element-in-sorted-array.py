# Signature: (i32[], i32) -> i32[]
"""A model-written exam for problem 34."""

from bisect import bisect_left, bisect_right

SIZES = {"tiny": (0, 8), "wide": (0, 12), "medium": (20, 300), "max": (10**5, 10**5)}


def reference(nums, target):
    places = [i for i, x in enumerate(nums) if x == target] or [-1]
    return [places[0], places[-1]]


def fast(nums, target):
    first, last = bisect_left(nums, target), bisect_right(nums, target) - 1
    return [first, last] if first <= last else [-1, -1]


def valid(nums, target):
    return len(nums) <= 10**5 and nums == sorted(nums) and max(map(abs, [*nums, target])) <= 10**9


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    top = 3 if kind == "tiny" else rng.choice([3, 999] if kind == "max" else [n, 10**9, 10**9])
    values = [-top, top, *rng.choices(range(-top, top + 1), k=rng.choice([1, n]))]
    return [
        sorted(rng.choices(values, k=n)),
        rng.choice([*rng.choices(values, k=3), rng.randint(-top, top)]),
    ]
