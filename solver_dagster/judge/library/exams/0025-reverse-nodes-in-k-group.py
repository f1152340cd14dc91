# Signature: (list, i32) -> list
"""A model-written exam for problem 25."""

SIZES = {"tiny": (1, 7), "wide": (1, 14), "medium": (20, 200), "max": (5000, 5000)}


def reference(head, k):
    for start in range(0, len(head) - k + 1, k):
        head[start : start + k] = reversed(head[start : start + k])
    return head


def fast(head, k):
    whole = len(head) - len(head) % k
    return [head[i + k - 1 - 2 * (i % k)] for i in range(whole)] + head[whole:]


def valid(head, k):
    return 1 <= k <= len(head) <= 5000 and min(head) >= 0 and max(head) <= 1000


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    k = rng.choice([1, min(2, n), n, n // 2 + 1, rng.randint(1, n), rng.randint(1, n // 3 + 1)])
    return [rng.choices(range(6 if kind == "tiny" else 1001), k=n), k]
