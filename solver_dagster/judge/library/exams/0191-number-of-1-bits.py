# Signature: (u32) -> i32
# Signature: (i32) -> i32
"""A model-written exam for problem 191."""


def reference(n):
    return f"{n:b}".count("1")


def fast(n):
    return n.bit_count()


def valid(n):
    return 0 <= n < 2**32


def generate(rng, kind):
    if kind == "tiny":
        return [rng.randrange(128)]
    if kind == "max":
        return [rng.choice([2**32, 2**31]) - rng.randint(1, 3)]
    bit = 1 << rng.randrange(32)
    return [rng.choice([bit, bit - 1, 2**32 - bit, rng.getrandbits(32), rng.getrandbits(31)])]
