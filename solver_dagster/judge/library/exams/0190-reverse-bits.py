# Signature: (u32) -> u32
# Signature: (i32) -> i32
"""A model-written exam for problem 190."""


def reference(x):
    return int(f"{x:032b}"[::-1], 2)


def fast(x):
    return sum((x >> at & 1) << (31 - at) for at in range(32))


def valid(x):
    """The signed edition takes only what fits its type, and has an answer that does."""
    return 0 <= x < 2**32


def generate(rng, kind):
    if kind == "tiny":
        return [rng.randrange(128)]
    if kind == "max":
        return [rng.choice([2**32, 2**31]) - rng.randint(1, 4)]
    bit = 1 << rng.randrange(32)
    return [rng.choice([bit, bit - 1, 2**32 - bit, rng.getrandbits(32), 2 * rng.getrandbits(30)])]
