# Model-written. It follows prelude.py.
# ruff: noqa
def reference(s):
    parts = (s[i:j] for i in range(len(s)) for j in range(i, len(s) + 1))
    return max((p for p in parts if set(p) == set(p.swapcase())), key=len)


fast = reference


def valid(s):
    return spelled(s, 1, 100, string.ascii_letters)


def generate(rng, kind):
    return [
        "".join(
            rng.choice([c, c.upper()])
            for c in word(rng, size(rng, kind, 1, 50, 100), rng.sample(LOWER, 26))
        )
    ]
