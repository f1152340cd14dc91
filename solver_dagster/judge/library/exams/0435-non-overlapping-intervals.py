# Signature: (i32[][]) -> i32
"""A model-written exam for problem 435."""

from operator import itemgetter


def reference(intervals):
    kept = []
    for start, end in sorted(intervals):
        kept.append((end, 1 + max((count for last, count in kept if last <= start), default=0)))
    return len(intervals) - max(count for _, count in kept)


def fast(intervals):
    free_from, dropped = -(10**5), 0
    for start, end in sorted(intervals, key=itemgetter(1)):
        if start < free_from:
            dropped += 1
        else:
            free_from = end
    return dropped


def valid(intervals):
    return 1 <= len(intervals) <= 10**5 and all(
        len(pair) == 2 and -50000 <= pair[0] < pair[1] <= 50000 for pair in intervals
    )


def generate(rng, kind):
    count = size(rng, kind, 1, 100, 10**5)
    starts = numbers(rng, kind, count, -50000, 49999)
    longest = 5 if kind == "tiny" else rng.choice([2, 10**5 // count + 2, 10**5])
    lengths = rng.choices(range(1, longest + 1), k=count)
    return [[[start, min(50000, start + length)] for start, length in zip(starts, lengths)]]


def size(rng, kind, least, medium, most):
    if kind == "max":
        return most
    return rng.randint(medium // 4, medium) if kind == "medium" else rng.randint(least, 9)


def numbers(rng, kind, count, low, high):
    if kind == "tiny":
        return rng.choices(range(max(low, -4), min(high, rng.choice([2, 5, 9])) + 1), k=count)
    few = [low, low + 1, high - 1, high, rng.randint(low, high)]
    values = rng.choices(rng.choice([few, range(low, high + 1), range(low, high + 1)]), k=count)
    order = rng.randrange(5)
    return sorted(values, reverse=order == 1) if order < 2 else values
