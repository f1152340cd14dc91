# Signature: (i32) -> i32[]
"""A model-written exam for problem 338."""


def reference(n):
    return [f"{value:b}".count("1") for value in range(n + 1)]


def fast(n):
    return list(map(int.bit_count, range(n + 1)))


def valid(n):
    return 0 <= n <= 10**5


def generate(rng, kind):
    if kind == "max":
        return [rng.choice([10**5, 10**5, 2**16])]
    if kind == "wide":
        return [2 ** rng.randint(1, 10) + rng.randint(-1, 1)]
    return [rng.randint(0, 70 if kind == "tiny" else 1500)]
