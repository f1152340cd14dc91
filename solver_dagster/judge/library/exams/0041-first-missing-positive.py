# Signature: (i32[]) -> i32
"""A model-written exam for problem 41."""

SIZES = {"tiny": (1, 6), "wide": (1, 10), "medium": (20, 200), "max": (10**5, 10**5)}


def reference(nums):
    return next(x for x in range(1, len(nums) + 2) if x not in nums)


def fast(nums):
    return min(set(range(1, len(nums) + 2)) - set(nums))


def valid(nums):
    return 1 <= len(nums) <= 10**5 and min(nums) >= -(2**31) and max(nums) < 2**31


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    nums = rng.choice([rng.sample(range(1, n + 1), n), list(range(n, 0, -1))])
    strays = [0, -1, n, n + 1, n + 2] + ([] if kind == "tiny" else [-(2**31), 2**31 - 1] * 2)
    for i in rng.choices(range(n), k=rng.randint(0, 3)):
        nums[i] = rng.choice([*strays, *rng.choices(nums, k=3)])
    return [nums]
