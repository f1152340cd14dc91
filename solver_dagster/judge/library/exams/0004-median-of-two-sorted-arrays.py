# Signature: (i32[], i32[]) -> f64
"""A model-written exam for problem 4."""

import heapq
import statistics

SIZES = {"tiny": (1, 7), "wide": (1, 12), "medium": (20, 300), "max": (1999, 2000)}


def reference(nums1, nums2):
    return float(statistics.median(nums1 + nums2))


def fast(nums1, nums2):
    merged = list(heapq.merge(nums1, nums2))
    return (merged[len(merged) // 2] + merged[(len(merged) - 1) // 2]) / 2


def valid(nums1, nums2):
    return bool(nums1 or nums2) and all(
        len(nums) <= 1000 and nums == sorted(nums) and all(abs(x) <= 10**6 for x in nums)
        for nums in (nums1, nums2)
    )


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    top = 4 if kind == "tiny" else rng.choice([n, 10**6])
    values = [rng.choice([-top, top, *rng.choices(range(-top, top), k=6)]) for _ in range(n)]
    if rng.random() < 0.3:
        values.sort(reverse=rng.random() < 0.5)
    cut = rng.randint(max(0, n - 1000), min(n, 1000))
    return [sorted(values[:cut]), sorted(values[cut:])]
