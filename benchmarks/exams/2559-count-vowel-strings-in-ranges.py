# Model-written. It follows prelude.py.
# ruff: noqa
def counts(word):
    return word[0] in "aeiou" and word[-1] in "aeiou"


def reference(words, queries):
    return [sum(map(counts, words[a : b + 1])) for a, b in queries]


def fast(words, queries):
    before = [0, *itertools.accumulate(map(int, map(counts, words)))]
    return [before[b + 1] - before[a] for a, b in queries]


def valid(words, queries):
    return (
        1 <= len(words) <= 10**5
        and all(spelled(w, 1, 40) for w in words)
        and sum(map(len, words)) <= 3 * 10**5
        and 1 <= len(queries) <= 10**5
        and all(len(q) == 2 and 0 <= q[0] <= q[1] < len(words) for q in queries)
    )


def generate(rng, kind):
    n, longest = size(rng, kind, 1, 200, 10**5), 3 if kind in ("tiny", "max") else 40
    pool = ["".join(rng.choices("aeioubyz", k=rng.randint(1, longest))) for _ in range(30)]
    return [
        rng.choices(pool, k=n),
        [sorted(rng.choices(range(n), k=2)) for _ in range(size(rng, kind, 1, 200, 10**5))],
    ]
