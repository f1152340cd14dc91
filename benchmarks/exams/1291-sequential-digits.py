# Model-written. It follows prelude.py.
# ruff: noqa
def reference(low, high):
    return sorted(
        v for i in range(9) for j in range(i + 1, 10) if low <= (v := int("123456789"[i:j])) <= high
    )


fast = reference


def valid(low, high):
    return 10 <= low <= high <= 10**9


def generate(rng, kind):
    def end():
        if kind == "tiny":
            return rng.randint(10, 130)
        return rng.choice(
            [number(rng, kind, 10, 10**9), rng.choice(reference(10, 10**9)) + rng.randint(-1, 1)]
        )

    return sorted([end(), end()])
