# Signature: (i32[]) -> i32
"""A model-written exam for problem 45."""

from itertools import accumulate

SIZES = {"tiny": (1, 8), "wide": (1, 14), "medium": (20, 150), "max": (10**4, 10**4)}


def reference(nums):
    fewest = [0] * len(nums)
    for i in reversed(range(len(nums) - 1)):
        fewest[i] = 1 + min(fewest[i + 1 : i + 1 + nums[i]], default=len(nums))
    return fewest[0]


def fast(nums):
    farthest = list(accumulate((i + x for i, x in enumerate(nums)), max))
    at = jumps = 0
    while at < len(nums) - 1:
        at, jumps = farthest[at], jumps + 1
    return jumps


def valid(nums):
    farthest = accumulate((i + x for i, x in enumerate(nums[:-1])), max)
    return (
        1 <= len(nums) <= 10**4
        and all(0 <= x <= 1000 for x in nums)
        and all(reach > i for i, reach in enumerate(farthest))
    )


def generate(rng, kind):
    top = rng.choice([2, 3, 4] if kind == "tiny" else [1, 3, 6, 30, 1000])
    nums, reach = [], 0
    for i in range(n := rng.randint(*SIZES[kind])):
        nums.append(
            max(rng.choice([0, top, *rng.choices(range(top + 1), k=3)]), int(reach == i < n - 1))
        )
        reach = max(reach, i + nums[i])
    return [nums]
