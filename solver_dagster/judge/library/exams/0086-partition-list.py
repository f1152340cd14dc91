# Signature: (list, i32) -> list
"""A model-written exam for problem 86."""

SIZES = {"tiny": (0, 7), "wide": (0, 12), "medium": (15, 100), "max": (200, 200)}


def reference(head, x):
    return [value for value in head if value < x] + [value for value in head if value >= x]


def fast(head, x):
    return sorted(head, key=lambda value: value >= x)


def valid(head, x):
    return len(head) <= 200 and all(abs(value) <= 100 for value in head) and abs(x) <= 200


def generate(rng, kind):
    top = 3 if kind == "tiny" else 100
    head = rng.choices(range(-top, top + 1), k=rng.randint(*SIZES[kind]))
    return [head, rng.choice([*head[:5], -2 * top, 2 * top, rng.randint(-top, top)])]
