# Model-written. It follows ../prelude.py.
# ruff: noqa
def reference(chalk, k):
    k %= sum(chalk)
    for i, used in enumerate(chalk):
        if k < used:
            return i
        k -= used


fast = reference


def valid(chalk, k):
    return within(chalk, 1, 10**5, 1, 10**5) and 1 <= k <= 10**9


def generate(rng, kind):
    return [
        numbers(rng, kind, size(rng, kind, 1, 500, 10**5), 1, 10**5),
        number(rng, kind, 1, 10**9),
    ]
