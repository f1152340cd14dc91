# Signature: (i32[][]) -> i32[][]
"""A model-written exam for problem 56."""

SIZES = {"tiny": (1, 5), "wide": (1, 8), "medium": (10, 50), "max": (10**4, 10**4)}


def reference(intervals):
    merged = []
    for start, end in intervals:
        touched = [[start, end]] + [[a, b] for a, b in merged if a <= end and start <= b]
        merged = [each for each in merged if each not in touched]
        merged.append([min(a for a, _ in touched), max(b for _, b in touched)])
    return sorted(merged)


def fast(intervals):
    merged = []
    for start, end in sorted(intervals):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    return merged


def check(args, got):
    """No order is asked for."""
    expected = fast(*args)
    return isinstance(got, list) and sorted(got, key=str) == sorted(expected, key=str)


def valid(intervals):
    return 1 <= len(intervals) <= 10**4 and all(
        len(each) == 2 and 0 <= each[0] <= each[1] <= 10**4 for each in intervals
    )


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    top = 8 if kind == "tiny" else rng.choice([min(4 * n, 10**4), 10**4])
    longest = rng.choice([0, 1, top // n + 1, 3 * top // n, top])
    starts = rng.choices(range(top + 1), k=n)
    return [[[start, min(top, start + rng.randint(0, longest))] for start in starts]]
