# Signature: (list) -> list
"""A model-written exam for problem 24."""

SIZES = {"tiny": (0, 5), "wide": (0, 10), "medium": (11, 100), "max": (99, 100)}


def reference(head):
    for i in range(1, len(head), 2):
        head[i - 1], head[i] = head[i], head[i - 1]
    return head


def fast(head):
    return [head[min(i ^ 1, len(head) - 1)] for i in range(len(head))]


def valid(head):
    return len(head) <= 100 and all(0 <= x <= 100 for x in head)


def generate(rng, kind):
    return [rng.choices(range(5 if kind == "tiny" else 101), k=rng.randint(*SIZES[kind]))]
