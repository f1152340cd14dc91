# Model-written. It follows prelude.py.
# ruff: noqa
def reference(nums):
    present, best = set(nums), 0
    for v in present:
        length = 0
        while v in present:
            v, length = v * v, length + 1
        best = max(best, length)
    return best if best > 1 else -1


fast = reference


def valid(nums):
    return within(nums, 2, 10**5, 2, 10**5)


def generate(rng, kind):
    nums = numbers(rng, kind, size(rng, kind, 2, 500, 10**5), 2, 10**5)
    v = rng.choice([2, 3, rng.randint(2, 316)])
    while v <= (81 if kind == "tiny" else 10**5) and rng.random() < 0.8:
        nums[rng.randrange(len(nums))], v = v, v * v
    return [nums]
