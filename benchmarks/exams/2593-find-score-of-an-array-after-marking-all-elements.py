# Model-written. It follows prelude.py.
# ruff: noqa
def reference(nums):
    left, score = set(range(len(nums))), 0
    while left:
        i = min(left, key=lambda i: (nums[i], i))
        score, left = score + nums[i], left - {i - 1, i, i + 1}
    return score


def fast(nums):
    marked, score = [False] * (len(nums) + 2), 0
    for i in sorted(range(len(nums)), key=nums.__getitem__):
        if not marked[i + 1]:
            score += nums[i]
            marked[i] = marked[i + 2] = True
    return score


def valid(nums):
    return within(nums, 1, 10**5, 1, 10**6)


def generate(rng, kind):
    return [numbers(rng, kind, size(rng, kind, 1, 300, 10**5), 1, 10**6)]
