# Model-written. It follows prelude.py.
# ruff: noqa
def reference(nums, k):
    score = 0
    for _ in range(k):
        best = max(nums)
        score, nums[nums.index(best)] = score + best, (best + 2) // 3
    return score


def fast(nums, k):
    heap = sorted(-v for v in nums)
    return -sum(heapq.heapreplace(heap, heap[0] // 3) for _ in range(k))


def valid(nums, k):
    return within(nums, 1, 10**5, 1, 10**9) and 1 <= k <= 10**5


def generate(rng, kind):
    return [
        numbers(rng, kind, size(rng, kind, 1, 300, 10**5), 1, 10**9),
        size(rng, kind, 1, 300, 10**5),
    ]
