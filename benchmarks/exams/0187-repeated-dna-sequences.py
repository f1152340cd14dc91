# Model-written. It follows prelude.py.
# ruff: noqa
def reference(s):
    return [
        part
        for part, n in collections.Counter(s[i : i + 10] for i in range(len(s) - 9)).items()
        if n > 1
    ]


fast = reference


def valid(s):
    return spelled(s, 1, 10**5, "ACGT")


def generate(rng, kind):
    n = size(rng, kind, rng.choice([1, 9, 18]), 1000, 10**5)
    return [
        (word(rng, rng.choice([n, rng.randint(1, 12)]), rng.sample("ACGT", 4)) * n)[:n]
        if kind != "max"
        else word(rng, n, "ACGT")
    ]
