# Model-written. It follows prelude.py.
# ruff: noqa
def reference(num):
    return all(num.count(str(i)) == int(d) for i, d in enumerate(num))


fast = reference


def valid(num):
    return spelled(num, 1, 10, string.digits)


def generate(rng, kind):
    if rng.random() < 0.3:
        num = list(
            rng.choice(["1210", "2020", "21200", "3211000", "42101000", "521001000", "6210001000"])
        )
        if rng.random() < 0.6:
            num[rng.randrange(len(num))] = rng.choice("0123")
        return ["".join(num)]
    return [word(rng, size(rng, kind, 1, 10, 10), string.digits)]
