# Model-written. It follows prelude.py.
# ruff: noqa
def reference(s):
    return len({t for t in itertools.combinations(s, 3) if t[0] == t[2]})


def fast(s):
    return sum(len(set(s[s.find(c) + 1 : s.rfind(c)])) for c in set(s))


def valid(s):
    return spelled(s, 3, 10**5)


def generate(rng, kind):
    return [word(rng, size(rng, kind, 3, 60, 10**5))]
