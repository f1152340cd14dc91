# Model-written. It follows prelude.py.
# ruff: noqa
def reference(nums):
    return sum(a + b > c for a, b, c in itertools.combinations(sorted(nums), 3))


def fast(nums):
    nums, count = sorted(nums), 0
    for k, c in enumerate(nums):
        i, j = 0, k - 1
        while i < j:
            if nums[i] + nums[j] > c:
                count, j = count + j - i, j - 1
            else:
                i += 1
    return count


def valid(nums):
    return within(nums, 1, 1000, 0, 1000)


def generate(rng, kind):
    return [numbers(rng, kind, size(rng, kind, 1, 60, 1000), 0, 1000)]
