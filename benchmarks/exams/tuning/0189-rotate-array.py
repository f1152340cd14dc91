# Model-written. It follows ../prelude.py.
# ruff: noqa
def reference(nums, k):
    return [nums[(i - k) % len(nums)] for i in range(len(nums))]


fast = reference


def valid(nums, k):
    return within(nums, 1, 10**5, -(2**31), 2**31 - 1) and 0 <= k <= 10**5


def generate(rng, kind):
    low = 0 if kind == "tiny" else -(2**31)
    return [
        numbers(rng, kind, size(rng, kind, 1, 500, 10**5), low, 2**31 - 1),
        number(rng, kind, 0, 10**5),
    ]
