# Signature: (i32[]) -> i32
"""A model-written exam for problem 42."""

from itertools import accumulate

SIZES = {"tiny": (1, 8), "wide": (1, 12), "medium": (20, 150), "max": (2 * 10**4, 2 * 10**4)}


def reference(height):
    return sum(min(max(height[: i + 1]), max(height[i:])) - h for i, h in enumerate(height))


def fast(height):
    from_left, from_right = accumulate(height, max), accumulate(reversed(height), max)
    return sum(from_left) + sum(from_right) - len(height) * max(height) - sum(height)


def valid(height):
    return 1 <= len(height) <= 2 * 10**4 and min(height) >= 0 and max(height) <= 10**5


def generate(rng, kind):
    top, n = 5 if kind == "tiny" else 10**5, rng.randint(*SIZES[kind])
    height = rng.choices(rng.choice([range(top + 1)] * 3 + [[0, 1, top]]), k=n)
    rising, basin = sorted(height), [top] + [0] * (n - 2) + [top]
    return [rng.choice([height] * 3 + [rising[::-1], rising[::2][::-1] + rising[1::2], basin])]
