# Signature: (i32[], i32, i32[], i32), changing argument 1
"""A model-written exam for problem 88."""

import heapq

SIZES = {"tiny": (1, 6), "wide": (1, 12), "medium": (15, 100), "max": (200, 200)}


def reference(nums1, m, nums2, n):
    return sorted(nums1[:m] + nums2)


def fast(nums1, m, nums2, n):
    return list(heapq.merge(nums1[:m], nums2))


def valid(nums1, m, nums2, n):
    return (
        m >= 0
        and n == len(nums2)
        and 1 <= m + n == len(nums1) <= 200
        and not any(nums1[m:])
        and all(nums == sorted(nums) for nums in (nums1[:m], nums2))
        and max(map(abs, nums1 + nums2)) <= 10**9
    )


def generate(rng, kind):
    total, top = rng.randint(*SIZES[kind]), 3 if kind == "tiny" else 10**9
    values = rng.choices(rng.choice([range(-top, top + 1)] * 2 + [[-top, 0, top]]), k=total)
    if rng.random() < 0.3:
        values.sort(reverse=rng.random() < 0.5)
    m = rng.choice([0, total, *rng.choices(range(total + 1), k=4)])
    return [sorted(values[:m]) + [0] * (total - m), m, sorted(values[m:]), total - m]
