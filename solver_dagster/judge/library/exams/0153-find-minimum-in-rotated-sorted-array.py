# Signature: (i32[]) -> i32
"""A model-written exam for problem 153."""


def reference(nums):
    return min(nums)


fast = reference


def valid(nums):
    if not within(nums, 1, 5000, -5000, 5000):
        return False
    at = nums.index(min(nums))
    return nums[at:] + nums[:at] == sorted(set(nums))


def generate(rng, kind):
    span = range(-5, 6) if kind == "tiny" else range(-5000, 5001)
    nums = sorted(rng.sample(span, size(rng, kind, 1, 100, 5000)))
    if rng.random() < 0.3:
        nums[0], nums[-1] = span[0], span[-1]
    at = rng.choice([0, 1, -1, len(nums) // 2, *rng.choices(range(len(nums)), k=3)])
    return [nums[at:] + nums[:at]]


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
