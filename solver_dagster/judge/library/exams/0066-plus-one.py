# Signature: (i32[]) -> i32[]
"""A model-written exam for problem 66."""

SIZES = {"tiny": (1, 4), "wide": (1, 22), "medium": (23, 100), "max": (100, 100)}


def reference(digits):
    return [int(digit) for digit in str(int("".join(map(str, digits))) + 1)]


def fast(digits):
    for i in reversed(range(len(digits))):
        digits[i] = (digits[i] + 1) % 10
        if digits[i]:
            return digits
    return [1, *digits]


def valid(digits):
    return (
        1 <= len(digits) <= 100
        and set(digits) <= set(range(10))
        and (digits[0] != 0 or digits == [0])
    )


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    nines = rng.choice([0, n, rng.randint(0, n), rng.randint(0, n)])
    digits = rng.choices(rng.choice([range(10), [0, 8, 9]]), k=n - nines) + [9] * nines
    return [digits if n == 1 else [digits[0] or 1, *digits[1:]]]
