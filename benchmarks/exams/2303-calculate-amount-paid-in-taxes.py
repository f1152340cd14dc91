# Model-written. It follows prelude.py.
# ruff: noqa
def reference(brackets, income):
    return (
        sum(next(p for upper, p in brackets if dollar <= upper) for dollar in range(1, income + 1))
        / 100
    )


fast = reference


def valid(brackets, income):
    if not all(len(b) == 2 and 0 <= b[1] <= 100 for b in brackets):
        return False
    uppers = [b[0] for b in brackets]
    return (
        within(uppers, 1, 100, 1, 1000)
        and uppers == sorted(set(uppers))
        and 0 <= income <= uppers[-1]
    )


def generate(rng, kind):
    uppers = sorted(
        rng.sample(range(1, 13 if kind == "tiny" else 1001), size(rng, kind, 1, 40, 100))
    )
    return [[[u, number(rng, kind, 0, 100)] for u in uppers], number(rng, kind, 0, uppers[-1])]
