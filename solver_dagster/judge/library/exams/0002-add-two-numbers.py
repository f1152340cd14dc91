# Signature: (list, list) -> list
"""A model-written exam for problem 2."""

from itertools import zip_longest

SIZES = {"tiny": (1, 4), "wide": (1, 25), "medium": (20, 100), "max": (100, 100)}


def reference(l1, l2):
    total = sum(digit * 10**place for number in (l1, l2) for place, digit in enumerate(number))
    return [int(digit) for digit in reversed(str(total))]


def fast(l1, l2):
    total, carry = [], 0
    for a, b in zip_longest(l1, l2, fillvalue=0):
        carry, digit = divmod(a + b + carry, 10)
        total.append(digit)
    return total + [1] * carry


def valid(l1, l2):
    return all(
        1 <= len(number) <= 100
        and set(number) <= set(range(10))
        and (number[-1] != 0 or number == [0])
        for number in (l1, l2)
    )


def generate(rng, kind):
    def number(n):
        digits = rng.choices(rng.choice([range(10), range(10), [9], [0, 9], [4, 5], [0]]), k=n)
        return digits if n == 1 else [*digits[:-1], digits[-1] or 1]

    n = rng.randint(*SIZES[kind])
    return rng.sample([number(n), number(rng.choice([1, n, rng.randint(1, n)]))], 2)
