# Signature: (string) -> i32
"""A model-written exam for problem 13."""

import re
from itertools import pairwise

NUMERAL = re.compile("M{0,3}(CM|CD|D?C{0,3})(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})")
VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}


def reference(s):
    values = [VALUES[c] for c in s]
    return sum(-value if value < after else value for value, after in pairwise([*values, 0]))


def fast(s):
    smaller_first = re.findall("I(?=[VX])|X(?=[LC])|C(?=[DM])", s)
    return sum(map(VALUES.get, s)) - 2 * sum(map(VALUES.get, smaller_first))


def valid(s):
    return bool(s and NUMERAL.fullmatch(s))


def generate(rng, kind):
    num = rng.randint(1, 39) * rng.choice([1, 10, 100]) if kind == "tiny" else rng.randint(1, 3999)
    numeral = "I" * (rng.choice([3888, 3888, 3999]) if kind == "max" else num)
    for one, five, ten in ("IVX", "XLC", "CDM"):
        numeral = numeral.replace(one * 10, ten).replace(one * 9, one + ten)
        numeral = numeral.replace(one * 5, five).replace(one * 4, one + five)
    return [numeral]
