# Model-written. It follows prelude.py.
# ruff: noqa
def reference(nums, space):
    return min(
        nums, key=lambda seed: (-sum(v >= seed and (v - seed) % space == 0 for v in nums), seed)
    )


def fast(nums, space):
    counts = collections.Counter(v % space for v in nums)
    most = max(counts.values())
    return min(v for v in nums if counts[v % space] == most)


def valid(nums, space):
    return within(nums, 1, 10**5, 1, 10**9) and 1 <= space <= 10**9


def generate(rng, kind):
    return [
        numbers(rng, kind, size(rng, kind, 1, 250, 10**5), 1, 10**9),
        number(rng, kind, 1, 10**9),
    ]
