# Signature: (list, i32) -> list
"""A model-written exam for problem 19."""

SIZES = {"tiny": (1, 5), "wide": (1, 10), "medium": (10, 30), "max": (30, 30)}


def reference(head, n):
    del head[-n]
    return head


def fast(head, n):
    return [x for i, x in enumerate(head) if i + n != len(head)]


def valid(head, n):
    return 1 <= n <= len(head) <= 30 and min(head) >= 0 and max(head) <= 100


def generate(rng, kind):
    size = rng.randint(*SIZES[kind])
    head = rng.choices(range(5 if kind == "tiny" else 101), k=size)
    return [head, rng.choice([1, size, rng.randint(1, size), rng.randint(1, size)])]
