# Model-written. It follows prelude.py.
# ruff: noqa
def reference(tops, bottoms):
    faces = [v for v in range(1, 7) if all(v in pair for pair in zip(tops, bottoms))]
    return min((len(row) - row.count(v) for v in faces for row in (tops, bottoms)), default=-1)


fast = reference


def valid(tops, bottoms):
    return len(tops) == len(bottoms) and all(
        within(row, 2, 2 * 10**4, 1, 6) for row in (tops, bottoms)
    )


def generate(rng, kind):
    n, face = size(rng, kind, 2, 500, 2 * 10**4), rng.randint(1, 6)
    rows = [numbers(rng, kind, n, 1, 6) for _ in "tb"]
    for i in range(n - rng.choice([0, 0, 1, n])):
        rng.choice(rows)[i] = face
    return rows
