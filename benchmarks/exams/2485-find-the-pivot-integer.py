# Model-written. It follows prelude.py.
# ruff: noqa
def reference(n):
    return next((x for x in range(1, n + 1) if sum(range(x + 1)) == sum(range(x, n + 1))), -1)


fast = reference


def valid(n):
    return 1 <= n <= 1000


def generate(rng, kind):
    return [
        rng.choice([1, 8, 49, 288])
        if kind == "wide" and rng.random() < 0.2
        else number(rng, kind, 1, 1000)
    ]
