# Signature: (i32[], i32) -> i32, changing argument 1
"""A model-written exam for problem 27."""

SIZES = {"tiny": (0, 6), "wide": (0, 10), "medium": (11, 100), "max": (100, 100)}


def reference(nums, val):
    while val in nums:
        nums.remove(val)
    return nums


def fast(nums, val):
    return [x for x in nums if x != val]


def valid(nums, val):
    return len(nums) <= 100 and all(0 <= x <= 50 for x in nums) and 0 <= val <= 100


def generate(rng, kind):
    values = range(3) if kind == "tiny" else rng.choice([range(51), [0, 50], [rng.randint(0, 50)]])
    val = rng.choice([*rng.choices(values, k=5), rng.randint(0, 100), 100])
    return [rng.choices(values, k=rng.randint(*SIZES[kind])), val]
