# Signature: (i32[]) -> i32[][]
"""A model-written exam for problem 15."""

from collections import Counter
from itertools import combinations

SIZES = {"tiny": (3, 9), "wide": (3, 12), "medium": (15, 40), "max": (3000, 3000)}


def reference(nums):
    return sorted({three for three in combinations(sorted(nums), 3) if sum(three) == 0})


def fast(nums):
    counts = Counter(nums)
    found = [[0, 0, 0]] if counts[0] >= 3 else []
    positive = [x for x in counts if x > 0]
    for low in (x for x in counts if x < 0):
        for middle in counts.keys() & [-low - high for high in positive]:
            high = -low - middle
            if low < middle < high or (middle in (low, high) and counts[middle] > 1):
                found.append([low, middle, high])
    return found


def valid(nums):
    return 3 <= len(nums) <= 3000 and max(map(abs, nums)) <= 10**5


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    if kind == "max":
        top = rng.choice([0, 1, 60, 10**5, 10**5])
        return [rng.choices(range(-top, top + 1), k=n)]
    top = rng.choice([2, 5, n]) if kind != "wide" else 10**5
    nums = rng.choices(range(-top, top + 1), k=n)
    if kind == "wide":
        a, b = rng.choice([top, top // 2, rng.randrange(top)]), rng.randrange(top)
        nums = rng.choices([a, -a, 0, -b, b - a, -(a // 2), nums[0]], k=n)
    return [nums]
