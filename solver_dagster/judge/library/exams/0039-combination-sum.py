# Signature: (i32[], i32) -> i32[][]
"""A model-written exam for problem 39."""

SIZES = {"tiny": (1, 4), "wide": (1, 6), "medium": (5, 15), "max": (30, 30)}


def reference(candidates, target):
    if target <= 0:
        return [[]] if target == 0 else []
    return [
        [x, *rest]
        for i, x in enumerate(candidates)
        for rest in reference(candidates[i:], target - x)
    ]


def fast(candidates, target):
    ways = [[[]]] + [[] for _ in range(target)]
    for x in candidates:
        for total in range(x, target + 1):
            ways[total] += [[*way, x] for way in ways[total - x]]
    return ways[target]


def valid(candidates, target):
    if not (
        1 <= len(set(candidates)) == len(candidates) <= 30
        and 1 <= target <= 40
        and all(2 <= x <= 40 for x in candidates)
    ):
        return False
    ways = [1] + [0] * target
    for x in candidates:
        for total in range(x, target + 1):
            ways[total] += ways[total - x]
    return ways[target] < 150


def generate(rng, kind):
    values = range(2, 9) if kind == "tiny" else range(rng.randint(2, 8), 41)
    candidates = rng.sample(values, rng.randint(*SIZES[kind]))
    target = rng.randint(1, 12) if kind == "tiny" else rng.choice([40, rng.randint(10, 40)])
    while not valid(candidates, target):
        target -= 1
    return [candidates, target]
