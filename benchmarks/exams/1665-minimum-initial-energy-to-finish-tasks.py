# Model-written. It follows prelude.py.
# ruff: noqa
def reference(tasks):
    @functools.cache
    def needed(left):
        return min((max(tasks[i][1], tasks[i][0] + needed(left - {i})) for i in left), default=0)

    return needed(frozenset(range(len(tasks))))


def fast(tasks):
    energy = 0
    for actual, least in sorted(tasks, key=lambda t: t[1] - t[0]):
        energy = max(energy + actual, least)
    return energy


def valid(tasks):
    return 1 <= len(tasks) <= 10**5 and all(
        len(t) == 2 and 1 <= t[0] <= t[1] <= 10**4 for t in tasks
    )


def generate(rng, kind):
    n = size(rng, kind, 1, 10, 10**5)
    return [
        [
            sorted(pair)
            for pair in zip(numbers(rng, kind, n, 1, 10**4), numbers(rng, kind, n, 1, 10**4))
        ]
    ]
