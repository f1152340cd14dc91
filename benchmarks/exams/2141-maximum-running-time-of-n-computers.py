# Model-written. It follows prelude.py.
# ruff: noqa
def reference(n, batteries):
    low, high = 0, sum(batteries) // n
    while low < high:
        middle = (low + high + 1) // 2
        if sum(min(b, middle) for b in batteries) >= n * middle:
            low = middle
        else:
            high = middle - 1
    return low


def fast(n, batteries):
    batteries, total = sorted(batteries), sum(batteries)
    while batteries[-1] > total // n:
        n, total = n - 1, total - batteries.pop()
    return total // n


def valid(n, batteries):
    return n >= 1 and within(batteries, n, 10**5, 1, 10**9)


def generate(rng, kind):
    count = size(rng, kind, 1, 500, 10**5)
    return [number(rng, kind, 1, count), numbers(rng, kind, count, 1, 10**9)]
