# Model-written. It follows prelude.py.
# ruff: noqa
def reference(n, time):
    at, step = 1, 1
    for _ in range(time):
        at += step
        if at in (1, n):
            step = -step
    return at


fast = reference


def valid(n, time):
    return 2 <= n <= 1000 and 1 <= time <= 1000


def generate(rng, kind):
    return [number(rng, kind, 2, 1000), number(rng, kind, 1, 1000)]
