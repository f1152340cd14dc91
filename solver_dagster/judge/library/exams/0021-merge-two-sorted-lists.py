# Signature: (list, list) -> list
"""A model-written exam for problem 21."""

import heapq

SIZES = {"tiny": (0, 4), "wide": (0, 8), "medium": (10, 50), "max": (50, 50)}


def reference(list1, list2):
    return sorted(list1 + list2)


def fast(list1, list2):
    return list(heapq.merge(list1, list2))


def valid(list1, list2):
    return all(
        len(values) <= 50 and values == sorted(values) and all(abs(x) <= 100 for x in values)
        for values in (list1, list2)
    )


def generate(rng, kind):
    pools = (
        [range(-2, 4)]
        if kind == "tiny"
        else [range(-100, 101), range(-100, 0), range(101), [-100, 100]]
    )
    return [sorted(rng.choices(rng.choice(pools), k=rng.randint(*SIZES[kind]))) for _ in range(2)]
