# Model-written. It follows prelude.py.
# ruff: noqa
def reference(n, flights, src, dst, k):
    cost = {src: 0}
    for _ in range(k + 1):
        before = dict(cost)
        for a, b, price in flights:
            if a in before:
                cost[b] = min(cost.get(b, math.inf), before[a] + price)
    return cost.get(dst, -1)


fast = reference


def valid(n, flights, src, dst, k):
    return (
        1 <= n <= 100
        and len(flights) <= n * (n - 1) // 2
        and src != dst
        and all(0 <= v < n for v in (src, dst, k))
        and all(
            len(f) == 3 and 0 <= f[0] < n and 0 <= f[1] < n and f[0] != f[1] and 1 <= f[2] <= 10**4
            for f in flights
        )
        and len({tuple(f[:2]) for f in flights}) == len(flights)
    )


def generate(rng, kind):
    n = size(rng, kind, 2, 25, 100)
    most = n * (n - 1) // 2
    pairs = rng.sample(
        list(itertools.permutations(range(n), 2)),
        rng.choice([most, rng.randint(0, most), min(most, 2 * n)]),
    )
    prices = numbers(rng, kind, len(pairs), 1, 10**4)
    return [
        n,
        [[*pair, price] for pair, price in zip(pairs, prices)],
        *rng.sample(range(n), 2),
        number(rng, kind, 0, n - 1),
    ]
