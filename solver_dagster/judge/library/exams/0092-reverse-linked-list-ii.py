# Signature: (list, i32, i32) -> list
"""A model-written exam for problem 92."""

SIZES = {"tiny": (1, 6), "wide": (1, 12), "medium": (15, 150), "max": (500, 500)}


def reference(head, left, right):
    head[left - 1 : right] = reversed(head[left - 1 : right])
    return head


def fast(head, left, right):
    return [head[left + right - i - 1] if left <= i <= right else x for i, x in enumerate(head, 1)]


def valid(head, left, right):
    return 1 <= left <= right <= len(head) <= 500 and max(map(abs, head)) <= 500


def generate(rng, kind):
    n, top = rng.randint(*SIZES[kind]), 4 if kind == "tiny" else 500
    left, right = sorted(rng.choices(range(1, n + 1), k=2))
    return [
        rng.choices(range(-top, top + 1), k=n),
        rng.choice([1, left, left]),
        rng.choice([n, right, right]),
    ]
