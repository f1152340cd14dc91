# Signature: (i32[]) -> bool
"""A model-written exam for problem 55."""

SIZES = {"tiny": (1, 7), "wide": (1, 14), "medium": (20, 100), "max": (10**4, 10**4)}


def reference(nums):
    reached = {0}
    for i, x in enumerate(nums):
        if i in reached:
            reached.update(range(i, min(i + x + 1, len(nums))))
    return len(nums) - 1 in reached


def fast(nums):
    goal = len(nums) - 1
    for i in reversed(range(goal)):
        if i + nums[i] >= goal:
            goal = i
    return goal == 0


def valid(nums):
    return 1 <= len(nums) <= 10**4 and min(nums) >= 0 and max(nums) <= 10**5


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    values = (
        range(4)
        if kind == "tiny"
        else rng.choice([[1], range(4), range(12), range(200), [0, 1, 10**5]])
    )
    nums = rng.choices(values, k=n)
    if kind != "tiny" and rng.random() < 0.6:  # No jump passes this place, or just one does.
        wall = rng.choice([max(0, n - 2), rng.randrange(n)])
        nums[: wall + 1] = [min(x, wall - i) for i, x in enumerate(nums[: wall + 1])]
        i = rng.randint(0, wall)
        nums[i] = wall - i + rng.randint(0, 1)
    return [nums]
