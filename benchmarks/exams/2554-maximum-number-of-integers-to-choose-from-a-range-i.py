# Model-written. It follows prelude.py.
# ruff: noqa
def reference(banned, n, max_sum):
    return sum(
        total <= max_sum
        for total in itertools.accumulate(sorted(set(range(1, n + 1)) - set(banned)))
    )


fast = reference


def valid(banned, n, max_sum):
    return within(banned, 1, 10**4, 1, 10**4) and 1 <= n <= 10**4 and 1 <= max_sum <= 10**9


def generate(rng, kind):
    n = number(rng, kind, 1, 10**4)
    return [
        numbers(rng, kind, size(rng, kind, 1, 500, 10**4), 1, 10**4),
        n,
        rng.choice([rng.randint(1, n * n), number(rng, kind, 1, 10**9)]),
    ]
