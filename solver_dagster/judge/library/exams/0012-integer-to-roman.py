# Signature: (i32) -> string
"""A model-written exam for problem 12."""


def reference(num):
    numeral = "I" * num
    for one, five, ten in ("IVX", "XLC", "CDM"):
        numeral = numeral.replace(one * 10, ten).replace(one * 9, one + ten)
        numeral = numeral.replace(one * 5, five).replace(one * 4, one + five)
    return numeral


def fast(num):
    shapes = ["", "a", "aa", "aaa", "ab", "b", "ba", "baa", "baaa", "ac"]
    return "".join(
        shapes[int(digit)].translate(str.maketrans("abc", symbols))
        for digit, symbols in zip(f"{num:04}", ("M??", "CDM", "XLC", "IVX"), strict=True)
    )


def valid(num):
    return 1 <= num <= 3999


def generate(rng, kind):
    if kind == "max":
        return [rng.choice([3999, 3888, 3444, rng.randint(3000, 3999)])]
    if kind == "tiny":
        return [rng.randint(1, 39) * rng.choice([1, 10, 100])]
    return [rng.randint(1, 3999)]
