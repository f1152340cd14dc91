# Model-written. It follows ../prelude.py.
# ruff: noqa
def reference(nums, k):
    return [max(nums[i : i + k]) for i in range(len(nums) - k + 1)]


def fast(nums, k):
    window, found = collections.deque(), []
    for i, v in enumerate(nums):
        while window and nums[window[-1]] <= v:
            window.pop()
        window.append(i)
        if window[0] <= i - k:
            window.popleft()
        if i >= k - 1:
            found.append(nums[window[0]])
    return found


def valid(nums, k):
    return within(nums, 1, 10**5, -(10**4), 10**4) and 1 <= k <= len(nums)


def generate(rng, kind):
    n = size(rng, kind, 1, 500, 10**5)
    return [numbers(rng, kind, n, -(10**4), 10**4), number(rng, kind, 1, n)]
