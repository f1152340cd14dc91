# Model-written. It follows prelude.py.
# ruff: noqa
def reference(s):
    return sum(len(set(s[i:j])) == 1 for i in range(len(s)) for j in range(i + 1, len(s) + 1)) % MOD


def fast(s):
    return sum(math.comb(len(list(run)) + 1, 2) for _, run in itertools.groupby(s)) % MOD


def valid(s):
    return spelled(s, 1, 10**5)


def generate(rng, kind):
    return [word(rng, size(rng, kind, 1, 100, 10**5))]
