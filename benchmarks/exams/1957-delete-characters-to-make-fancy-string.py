# Model-written. It follows prelude.py.
# ruff: noqa
def reference(s):
    return "".join(c * min(2, len(list(run))) for c, run in itertools.groupby(s))


fast = reference


def valid(s):
    return spelled(s, 1, 10**5)


def generate(rng, kind):
    return [word(rng, size(rng, kind, 1, 1000, 10**5))]
