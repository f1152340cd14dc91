# Signature: (i32[]), changing argument 1
"""A model-written exam for problem 75."""

SIZES = {"tiny": (1, 6), "wide": (5, 12), "medium": (13, 300), "max": (300, 300)}


def reference(nums):
    return sorted(nums)


def fast(nums):
    return [color for color in range(3) for _ in range(nums.count(color))]


def valid(nums):
    return 1 <= len(nums) <= 300 and set(nums) <= {0, 1, 2}


def generate(rng, kind):
    colors = rng.sample(range(3), rng.choice([1, 2, 3, 3, 3]))
    return [rng.choices(colors, k=rng.randint(*SIZES[kind]))]
