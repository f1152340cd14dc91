# Model-written. It follows prelude.py.
# ruff: noqa
def reference(s, k):
    while len(s) > k:
        s = "".join(str(sum(map(int, s[i : i + k]))) for i in range(0, len(s), k))
    return s


fast = reference


def valid(s, k):
    return spelled(s, 1, 100, string.digits) and 2 <= k <= 100


def generate(rng, kind):
    return [
        word(rng, size(rng, kind, 1, 60, 100), rng.sample(string.digits, 10)),
        number(rng, kind, 2, 100),
    ]
