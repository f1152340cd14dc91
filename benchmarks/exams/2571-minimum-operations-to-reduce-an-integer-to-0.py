# Model-written. It follows prelude.py.
# ruff: noqa
def reference(n):
    if n < 2:
        return n
    return reference(n // 2) if n % 2 == 0 else 1 + min(reference(n // 2), reference(n // 2 + 1))


fast = reference


def valid(n):
    return 1 <= n <= 10**5


def generate(rng, kind):
    return [rng.randint(1, 64) if kind == "tiny" else number(rng, kind, 1, 10**5)]
