# Signature: (i32[], i32) -> i32
"""A model-written exam for problem 377."""

from functools import cache


def reference(nums, target):
    @cache
    def ways(left):
        return sum(ways(left - each) for each in nums if each <= left) if left else 1

    return ways(target)


def counts(nums, target):
    ways = [1]
    for total in range(1, target + 1):
        ways.append(sum([ways[total - each] for each in nums if each <= total]))
    return ways


def fast(nums, target):
    return counts(nums, target)[target]


def valid(nums, target):
    return (
        within(nums, 1, 200, 1, 1000)
        and len(set(nums)) == len(nums)
        and 1 <= target <= 1000
        and fast(nums, target) < 2**31
    )


def generate(rng, kind):
    if kind == "tiny":
        return [rng.sample(range(1, 10), rng.randint(1, 4)), rng.randint(1, 15)]
    if kind == "max":
        # No odd total can be made of even numbers, though the even ones overflow on the way.
        if rng.random() < 0.3:
            return [rng.sample(range(2, 1001, 2), 200), 999]
        return [rng.sample(range(rng.choice([130, 250]), 1001), 200), 1000]
    top = rng.choice([20, 100, 100, 1000])
    nums = rng.sample(range(1, top + 1), rng.randint(1, 20 if kind == "medium" else 5))
    ways = counts(nums, min(1000, 2 * top))
    fitting = [total for total, count in enumerate(ways) if total and count < 2**31]
    return [nums, rng.choice([rng.choice(fitting), max(fitting, key=ways.__getitem__)])]


def within(values, fewest, most, low, high):
    return (
        fewest <= len(values) <= most
        and low <= min(values, default=low)
        and max(values, default=high) <= high
    )
