# Model-written. It follows prelude.py.
# ruff: noqa
def reference(words):
    return sum(set(a) == set(b) for a, b in itertools.combinations(words, 2))


fast = reference


def valid(words):
    return 1 <= len(words) <= 100 and all(spelled(w, 1, 100) for w in words)


def generate(rng, kind):
    return [[word(rng, size(rng, kind, 1, 30, 100)) for _ in range(size(rng, kind, 1, 40, 100))]]
