# Signature: (i32[], i32) -> i32[]
"""A model-written exam for problem 1."""

from collections import Counter
from itertools import combinations

SIZES = {"tiny": (2, 6), "wide": (2, 10), "medium": (20, 150), "max": (10**4, 10**4)}


def reference(nums, target):
    return next([i, j] for i, j in combinations(range(len(nums)), 2) if nums[i] + nums[j] == target)


def fast(nums, target):
    last = {x: i for i, x in enumerate(nums)}
    return next([i, last[target - x]] for i, x in enumerate(nums) if last.get(target - x, -1) > i)


def valid(nums, target):
    seen, pairs = Counter(), 0
    for x in nums:
        pairs += seen[target - x]
        seen[x] += 1
    return 2 <= len(nums) <= 10**4 and max(map(abs, [*nums, target])) <= 10**9 and pairs == 1


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    while kind in ("tiny", "wide"):
        top = 5 if kind == "tiny" else 10**9
        nums = [rng.choice([-top, top, 0, *rng.sample(range(-top, top), 4)]) for _ in range(n)]
        if valid(nums, target := sum(rng.sample(nums, 2))):
            return [nums, target]
    if kind == "max" and rng.random() < 0.3:
        return [[2 * x for x in range(n - 1)] + [2 * n - 3], 2 * n - 3 + n]
    # Only the planted two are no multiples of 3, so no other pair has their sum.
    top = rng.choice([n, 10**8])
    nums = [3 * rng.randint(-top, top) for _ in range(n)]
    # LeetCode accepts trying every pair, so only the one fixed input has its pair far back.
    i, j = rng.sample(range(min(n, 500)), 2)
    nums[i], nums[j] = nums[i] + 1, rng.choice([nums[i], nums[j]]) + 1
    return [nums, nums[i] + nums[j]]
