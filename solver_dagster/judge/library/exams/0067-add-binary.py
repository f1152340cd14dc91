# Signature: (string, string) -> string
"""A model-written exam for problem 67."""

import re
from itertools import zip_longest

SIZES = {"tiny": (1, 5), "wide": (1, 70), "medium": (100, 300), "max": (10**4, 10**4)}


def reference(a, b):
    return f"{int(a, 2) + int(b, 2):b}"


def fast(a, b):
    bits, carry = [], 0
    for x, y in zip_longest(reversed(a), reversed(b), fillvalue="0"):
        carry, bit = divmod(int(x) + int(y) + carry, 2)
        bits.append(str(bit))
    return "1" * carry + "".join(reversed(bits))


def valid(a, b):
    return all(re.fullmatch("0|1[01]{0,9999}", number) for number in (a, b))


def generate(rng, kind):
    def number(n):
        return "1" + "".join(rng.choices(rng.choice(["01", "01", "1", "0"]), k=n - 1))

    n = rng.randint(*SIZES[kind])
    return rng.sample(
        [number(n), rng.choice(["0", "1", number(n), number(n), number(rng.randint(1, n))])], 2
    )
