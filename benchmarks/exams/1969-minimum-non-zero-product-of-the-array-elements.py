# Model-written. It follows prelude.py.
# ruff: noqa
def reference(p):
    return (2**p - 1) * pow(2**p - 2, 2 ** (p - 1) - 1, MOD) % MOD


fast = reference


def valid(p):
    return 1 <= p <= 60


def generate(rng, kind):
    return [number(rng, kind, 1, 60)]
