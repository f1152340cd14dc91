# Signature: (list) -> list
"""A model-written exam for problem 83."""

from itertools import pairwise

SIZES = {"tiny": (0, 7), "wide": (0, 12), "medium": (15, 150), "max": (300, 300)}


def reference(head):
    return sorted(set(head))


def fast(head):
    return list(dict.fromkeys(head))


def valid(head):
    return len(head) <= 300 and all(a <= b for a, b in pairwise([-100, *head, 100]))


def generate(rng, kind):
    values = (
        range(-2, 3) if kind == "tiny" else rng.choice([range(-100, 101), [-100, -1, 0, 100], [0]])
    )
    return [sorted(rng.choices(values, k=rng.randint(*SIZES[kind])))]
