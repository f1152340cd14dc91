# Model-written. It follows prelude.py.
# ruff: noqa
SPECIAL = "!@#$%^&*()-+"
KINDS = [LOWER, string.ascii_uppercase, string.digits, SPECIAL]


def reference(password):
    return (
        len(password) >= 8
        and all(set(password) & set(k) for k in KINDS)
        and all(a != b for a, b in zip(password, password[1:]))
    )


fast = reference


def valid(password):
    return spelled(password, 1, 100, "".join(KINDS))


def generate(rng, kind):
    kinds = rng.sample(KINDS, rng.choice([3, 4, 4]))
    return [
        "".join(
            rng.choice(rng.choice(kinds))
            for _ in range(size(rng, kind, rng.choice([1, 6]), 40, 100))
        )
    ]
