# Model-written. It follows prelude.py.
# ruff: noqa
PRIMES = [p for p in range(2, 1000) if all(p % d for d in range(2, p))]


def reference(nums):
    last = 0
    for v in nums:
        options = [v - p for p in [0, *PRIMES] if v - p > last]
        if not options:
            return False
        last = min(options)
    return True


fast = reference


def valid(nums):
    return within(nums, 1, 1000, 1, 1000)


def generate(rng, kind):
    n = size(rng, kind, 1, 100, 1000)
    if rng.random() < 0.4:
        return [[min(1000, i + 1 + rng.choice([0, 1, 2, 3, 5])) for i in range(n)]]
    return [numbers(rng, kind, n, 1, 1000)]
