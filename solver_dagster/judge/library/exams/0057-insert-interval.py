# Signature: (i32[][], i32[]) -> i32[][]
"""A model-written exam for problem 57."""

from bisect import bisect_left, bisect_right
from itertools import chain, pairwise

SIZES = {"tiny": (0, 4), "wide": (0, 7), "medium": (10, 60), "max": (10**4, 10**4)}


def reference(intervals, new_interval):
    merged = []
    for start, end in sorted([*intervals, new_interval]):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append([start, end])
    return merged


def fast(intervals, new_interval):
    first = bisect_left(intervals, new_interval[0], key=max)
    after = bisect_right(intervals, new_interval[1], key=min)
    ends = list(chain(new_interval, *intervals[first:after]))
    return [*intervals[:first], [min(ends), max(ends)], *intervals[after:]]


def valid(intervals, new_interval):
    return (
        len(intervals) <= 10**4
        and all(
            len(each) == 2 and 0 <= each[0] <= each[1] <= 10**5
            for each in [*intervals, new_interval]
        )
        and all(one[1] < other[0] for one, other in pairwise(intervals))
    )


def generate(rng, kind):
    top = 12 if kind == "tiny" else 10**5
    starts = sorted(rng.sample(range(top + 1), rng.randint(*SIZES[kind])))
    intervals = [
        [start, rng.randrange(start, after)] for start, after in pairwise([*starts, top + 1])
    ]
    ends = [0, top, *chain(*intervals)]
    start, end = (max(0, min(top, x + rng.choice([-1, 0, 0, 1]))) for x in rng.choices(ends, k=2))
    return [intervals, sorted([start, rng.choice([start, end, end, end])])]
