# Model-written. It follows prelude.py.
# ruff: noqa
def reference(n, k):
    found = [""]
    for _ in range(n):
        found = [s + c for s in found for c in "abc" if not s.endswith(c)]
    return found[k - 1] if k <= len(found) else ""


fast = reference


def valid(n, k):
    return 1 <= n <= 10 and 1 <= k <= 100


def generate(rng, kind):
    return [size(rng, kind, 1, 10, 10), number(rng, kind, 1, 100)]
