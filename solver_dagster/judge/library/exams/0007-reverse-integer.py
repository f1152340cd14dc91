# Signature: (i32) -> i32
"""A model-written exam for problem 7."""

LOW, HIGH = -(2**31), 2**31 - 1


def reference(x):
    flipped = int(str(abs(x))[::-1]) * (-1 if x < 0 else 1)
    return flipped if LOW <= flipped <= HIGH else 0


def fast(x):
    rest, flipped = abs(x), 0
    while rest:
        rest, flipped = rest // 10, flipped * 10 + rest % 10
    return 0 if flipped > HIGH else flipped * (-1 if x < 0 else 1)


def valid(x):
    return LOW <= x <= HIGH


def generate(rng, kind):
    if kind == "tiny":
        return [rng.randint(-130, 130) * rng.choice([1, 1, 10, 100])]
    # Reversed, it lands just inside or just outside the range.
    near = str(HIGH + rng.randint(-(10 ** rng.randint(1, 8)), 10 ** rng.randint(1, 8)))
    choices = [2**31, rng.randint(10**9, HIGH), int("1" + near[-2::-1]), int("1" + near[-2::-1])]
    if kind != "max":
        choices += [rng.randrange(10 ** rng.randint(1, 9)) for _ in range(3)]
    return [min(HIGH, rng.choice(choices) * rng.choice([-1, 1]))]
