# Signature: (i32[]) -> i32
"""A model-written exam for problem 84."""

from itertools import accumulate

SIZES = {"tiny": (1, 8), "wide": (1, 12), "medium": (20, 80), "max": (10**5, 10**5)}


def reference(heights):
    return max(
        width * lowest
        for start in range(len(heights))
        for width, lowest in enumerate(accumulate(heights[start:], min), 1)
    )


def fast(heights):
    rising, best = [], 0
    for i, height in enumerate([*heights, 0]):
        start = i
        while rising and rising[-1][1] >= height:
            start, taller = rising.pop()
            best = max(best, taller * (i - start))
        rising.append((start, height))
    return best


def valid(heights):
    return 1 <= len(heights) <= 10**5 and min(heights) >= 0 and max(heights) <= 10**4


def generate(rng, kind):
    top = 6 if kind == "tiny" else 10**4
    values = rng.choice([range(top + 1)] * 3 + [[top - 1, top], [top]])
    heights = rng.choices(values, k=rng.randint(*SIZES[kind]))
    rising = sorted(heights)
    shapes = [rising, rising[::-1], rising[::2] + rising[1::2][::-1]]
    return [rng.choice(shapes + [heights] * (1 if kind == "max" else 5))]
