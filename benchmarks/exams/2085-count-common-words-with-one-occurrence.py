# Model-written. It follows prelude.py.
# ruff: noqa
def reference(one, other):
    return sum(one.count(w) == other.count(w) == 1 for w in one)


fast = reference


def valid(one, other):
    return all(1 <= len(ws) <= 1000 and all(spelled(w, 1, 30) for w in ws) for ws in (one, other))


def generate(rng, kind):
    pool = [
        word(rng, rng.randint(1, 2 if kind == "tiny" else 30))
        for _ in range(size(rng, kind, 2, 100, 1000))
    ]
    return [rng.choices(pool, k=size(rng, kind, 1, 100, 1000)) for _ in "ab"]
