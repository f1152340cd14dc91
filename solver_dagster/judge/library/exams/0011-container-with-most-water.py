# Signature: (i32[]) -> i32
"""A model-written exam for problem 11."""

SIZES = {"tiny": (2, 8), "wide": (2, 12), "medium": (30, 100), "max": (10**5, 10**5)}


def reference(height):
    return max((j - i) * min(height[i], height[j]) for j in range(len(height)) for i in range(j))


def fast(height):
    left, right, best = 0, len(height) - 1, 0
    while left < right:
        best = max(best, (right - left) * min(height[left], height[right]))
        left, right = (left + 1, right) if height[left] < height[right] else (left, right - 1)
    return best


def valid(height):
    return 2 <= len(height) <= 10**5 and min(height) >= 0 and max(height) <= 10**4


def generate(rng, kind):
    top = 6 if kind == "tiny" else 10**4
    values = rng.choice([range(top + 1)] * 4 + [[0, 1, top - 1, top]])
    height = rng.choices(values, k=rng.randint(*SIZES[kind]))
    rising = sorted(height)
    return [rng.choice([height, height, rising, rising[::-1], rising[::2] + rising[1::2][::-1]])]
