# Model-written. It follows prelude.py.
# ruff: noqa
def reference(s):
    return sum(
        next((j for j in range(len(s) - i) if s[j] != s[i + j]), len(s) - i) for i in range(len(s))
    )


def fast(s):
    n, z, left, right = len(s), [0] * len(s), 0, 0
    for i in range(1, n):
        k = min(right - i, z[i - left]) if i < right else 0
        while i + k < n and s[k] == s[i + k]:
            k += 1
        z[i] = k
        if i + k > right:
            left, right = i, i + k
    return n + sum(z)


def valid(s):
    return spelled(s, 1, 10**5)


def generate(rng, kind):
    return [word(rng, size(rng, kind, 1, 300, 10**5))]
