# Model-written. It follows prelude.py.
# ruff: noqa
def reference(x, y):
    return math.gcd(x, y).bit_count() == 1


fast = reference


def valid(x, y):
    return 1 <= x <= 10**9 and 1 <= y <= 10**9


def generate(rng, kind):
    factor = rng.choice([1, 2, 3] if kind == "tiny" else [1, 2, 3, 6, 1024, 9973])
    return [factor * number(rng, kind, 1, 10**9 // factor) for _ in "xy"]
