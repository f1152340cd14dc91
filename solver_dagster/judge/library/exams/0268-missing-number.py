# Signature: (i32[]) -> i32
"""A model-written exam for problem 268."""


def reference(nums):
    return next(value for value in range(len(nums) + 1) if value not in nums)


def fast(nums):
    return len(nums) * (len(nums) + 1) // 2 - sum(nums)


def valid(nums):
    return within(nums, 1, 10**4, 0, len(nums)) and len(set(nums)) == len(nums)


def generate(rng, kind):
    count = size(rng, kind, 1, 200, 10**4)
    nums = list(range(count + 1))
    del nums[rng.choice([0, count, *rng.choices(nums, k=3)])]
    return [rng.choice([nums, nums[::-1], rng.sample(nums, count), rng.sample(nums, count)])]


def within(values, fewest, most, low, high):
    return (
        fewest <= len(values) <= most
        and low <= min(values, default=low)
        and max(values, default=high) <= high
    )


def size(rng, kind, least, medium, most):
    if kind == "max":
        return most
    return rng.randint(medium // 4, medium) if kind == "medium" else rng.randint(least, 9)
