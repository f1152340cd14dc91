# Signature: (list) -> list
"""A model-written exam for problem 82."""

from collections import Counter

SIZES = {"tiny": (0, 7), "wide": (0, 12), "medium": (15, 150), "max": (300, 300)}


def reference(head):
    return [x for x in head if head.count(x) == 1]


def fast(head):
    return [x for x, count in Counter(head).items() if count == 1]


def valid(head):
    return len(head) <= 300 and head == sorted(head) and all(abs(x) <= 100 for x in head)


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    values = (
        range(-2, 3)
        if kind == "tiny"
        else [-100, -1, 0, 100, *rng.choices(range(-100, 101), k=rng.randint(0, n))]
    )
    return [sorted(rng.choices(values, k=n))]
