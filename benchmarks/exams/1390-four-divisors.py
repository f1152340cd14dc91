# Model-written. It follows prelude.py.
# ruff: noqa
def reference(nums):
    divisors = (
        {e for d in range(1, math.isqrt(v) + 1) if v % d == 0 for e in (d, v // d)} for v in nums
    )
    return sum(sum(each) for each in divisors if len(each) == 4)


fast = reference


def valid(nums):
    return within(nums, 1, 10**4, 1, 10**5)


def generate(rng, kind):
    return [numbers(rng, kind, size(rng, kind, 1, 300, 10**4), 1, 10**5)]
