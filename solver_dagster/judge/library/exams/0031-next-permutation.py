# Signature: (i32[]), changing argument 1
"""A model-written exam for problem 31."""

from bisect import bisect_right

SIZES = {"tiny": (1, 6), "wide": (1, 8), "medium": (9, 40), "max": (100, 100)}


def reference(nums):
    # The least greater arrangement keeps the longest prefix, and then rises as little as it can.
    for kept in reversed(range(len(nums))):
        rest = sorted(nums[kept:])
        if greater := [x for x in rest if x > nums[kept]]:
            rest.remove(greater[0])
            return [*nums[:kept], greater[0], *rest]
    return sorted(nums)


def fast(nums):
    tail = len(nums) - 1
    while tail and nums[tail - 1] >= nums[tail]:
        tail -= 1
    nums[tail:] = reversed(nums[tail:])
    if tail:
        other = bisect_right(nums, nums[tail - 1], tail)
        nums[tail - 1], nums[other] = nums[other], nums[tail - 1]
    return nums


def valid(nums):
    return 1 <= len(nums) <= 100 and min(nums) >= 0 and max(nums) <= 100


def generate(rng, kind):
    values = range(4) if kind == "tiny" else rng.choice([range(101), [0, 1, 50, 99, 100]])
    nums = rng.choices(values, k=rng.randint(*SIZES[kind]))
    cut = rng.choice([0, 1, len(nums), rng.randrange(len(nums)), rng.randrange(len(nums))])
    return [nums[:cut] + sorted(nums[cut:], reverse=True)]
