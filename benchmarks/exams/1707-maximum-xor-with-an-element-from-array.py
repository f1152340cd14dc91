# Model-written. It follows prelude.py.
# ruff: noqa
def reference(nums, queries):
    return [max((v ^ x for v in nums if v <= m), default=-1) for x, m in queries]


def fast(nums, queries):
    nums, found = sorted(set(nums)), []
    for x, m in queries:
        low, high = 0, bisect.bisect_right(nums, m)
        while high - low > 1:
            bit = (nums[low] ^ nums[high - 1]).bit_length() - 1
            middle = bisect.bisect_left(nums, nums[high - 1] >> bit << bit, low, high)
            low, high = (low, middle) if x >> bit & 1 else (middle, high)
        found.append(nums[low] ^ x if high else -1)
    return found


def valid(nums, queries):
    return (
        within(nums, 1, 10**5, 0, 10**9)
        and 1 <= len(queries) <= 10**5
        and all(within(q, 2, 2, 0, 10**9) for q in queries)
    )


def generate(rng, kind):
    n, q = (size(rng, kind, 1, 200, 10**5) for _ in "nq")
    return [
        numbers(rng, kind, n, 0, 10**9),
        list(map(list, zip(numbers(rng, kind, q, 0, 10**9), numbers(rng, kind, q, 0, 10**9)))),
    ]
