# Signature: (i32[], i32) -> i32
"""A model-written exam for problem 16."""

from itertools import combinations

SIZES = {"tiny": (3, 7), "wide": (3, 10), "medium": (15, 35), "max": (500, 500)}


def reference(nums, target):
    return min(
        (sum(three) for three in combinations(nums, 3)), key=lambda total: abs(total - target)
    )


def closest_sums(nums, target):
    one = two = three = 0  # Bit sets of the sums of so many numbers, each raised by 1000.
    for x in nums:
        one, two, three = one | 1 << x + 1000, two | one << x + 1000, three | two << x + 1000
    bits, at = f"{three:b}"[::-1], target + 3000
    sums = {
        i - 3000 for i in (bits.find("1", max(at, 0)), bits.rfind("1", 0, max(at, 0))) if i >= 0
    }
    gap = min(abs(total - target) for total in sums)
    return [total for total in sums if abs(total - target) == gap]


def fast(nums, target):
    return closest_sums(nums, target)[0]


def valid(nums, target):
    return (
        3 <= len(nums) <= 500
        and max(map(abs, nums)) <= 1000
        and abs(target) <= 10**4
        and len(closest_sums(nums, target)) == 1
    )


def generate(rng, kind):
    top = 6 if kind == "tiny" else 1000
    while True:
        step = 1 if kind == "tiny" else rng.choice([1, 4, 4, 500])
        nums = rng.choices(range(-top, top + 1, step), k=rng.randint(*SIZES[kind]))
        near = sum(rng.sample(nums, 3)) + rng.randint(-3, 3)
        target = rng.choice(
            [near, near, rng.randint(-3 * top, 3 * top), rng.choice([-10, 10]) * top]
        )
        if valid(nums, target):
            return [nums, target]
