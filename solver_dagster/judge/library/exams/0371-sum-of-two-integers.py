# Signature: (i32, i32) -> i32
"""A model-written exam for problem 371."""


def reference(a, b):
    return a + b


fast = reference


def valid(a, b):
    return abs(a) <= 1000 and abs(b) <= 1000


def generate(rng, kind):
    if kind == "max":
        return rng.choices([-1000, 1000], k=2)
    reach = 9 if kind == "tiny" else 1000
    a = rng.randint(-reach, reach)
    return [a, rng.choice([-a, a, *rng.choices(range(-reach, reach + 1), k=4)])]
