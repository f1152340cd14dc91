# Signature: (list, i32) -> list
"""A model-written exam for problem 61."""

SIZES = {"tiny": (0, 5), "wide": (0, 10), "medium": (11, 200), "max": (500, 500)}


def reference(head, k):
    for _ in range(k % len(head) if head else 0):
        head.insert(0, head.pop())
    return head


def fast(head, k):
    return [head[(i - k) % len(head)] for i in range(len(head))]


def valid(head, k):
    return len(head) <= 500 and all(abs(x) <= 100 for x in head) and 0 <= k <= 2 * 10**9


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    if kind == "tiny":
        return [rng.choices(range(-1, 5), k=n), rng.randint(0, 11)]
    k = rng.choice(
        [n, n * rng.randint(0, 10**6), rng.randint(0, 2 * 10**9), 2 * 10**9, 2 * 10**9 - 1]
    )
    return [rng.choices(range(-100, 101), k=n), k]
