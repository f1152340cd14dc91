# Model-written. It follows prelude.py.
# ruff: noqa
def value(s):
    return sum(math.prod(map(int, term.split("*"))) for term in s.split("+"))


def reference(s, answers):
    @functools.cache
    def results(part):
        if len(part) == 1:
            return {int(part)}
        found = {
            a + b if part[i] == "+" else a * b
            for i in range(1, len(part), 2)
            for a in results(part[:i])
            for b in results(part[i + 1 :])
        }
        return {min(v, 1001) for v in found}

    right = value(s)
    return sum(5 if v == right else 2 * (v in results(s)) for v in answers)


fast = reference


def valid(s, answers):
    return (
        bool(re.fullmatch(r"\d([+*]\d){1,15}", s))
        and value(s) <= 1000
        and within(answers, 1, 10**4, 0, 1000)
    )


def generate(rng, kind):
    operators = rng.randint(1, 4) if kind in ("tiny", "wide") else size(rng, kind, 1, 9, 15)
    while True:
        s = rng.choice(string.digits) + "".join(
            rng.choice("+*") + rng.choice(string.digits) for _ in range(operators)
        )
        if value(s) <= 1000:
            break
    highest = 60 if kind == "tiny" else 1000
    return [
        s,
        [
            rng.choice([value(s), rng.randint(0, highest), rng.randint(0, highest)])
            for _ in range(size(rng, kind, 1, 500, 10**4))
        ],
    ]
