# Model-written. It follows prelude.py.
# ruff: noqa
def reference(nums, limit):
    n = len(nums)
    return max(
        j - i
        for i in range(n)
        for j in range(i + 1, n + 1)
        if max(nums[i:j]) - min(nums[i:j]) <= limit
    )


def fast(nums, limit):
    lows, highs, start = collections.deque(), collections.deque(), 0
    for v in nums:
        while lows and lows[-1] > v:
            lows.pop()
        while highs and highs[-1] < v:
            highs.pop()
        lows.append(v)
        highs.append(v)
        if highs[0] - lows[0] > limit:
            if lows[0] == nums[start]:
                lows.popleft()
            if highs[0] == nums[start]:
                highs.popleft()
            start += 1
    return len(nums) - start


def valid(nums, limit):
    return within(nums, 1, 10**5, 1, 10**9) and 0 <= limit <= 10**9


def generate(rng, kind):
    return [
        numbers(rng, kind, size(rng, kind, 1, 80, 10**5), 1, 10**9),
        number(rng, kind, 0, 10**9),
    ]
