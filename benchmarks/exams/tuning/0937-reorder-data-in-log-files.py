# Model-written. It follows ../prelude.py.
# ruff: noqa
def reference(logs):
    digits = [log for log in logs if log[-1].isdigit()]
    return (
        sorted(
            (log for log in logs if not log[-1].isdigit()), key=lambda log: log.split(" ", 1)[::-1]
        )
        + digits
    )


fast = reference


def valid(logs):
    return 1 <= len(logs) <= 100 and all(
        3 <= len(log) <= 100 and re.fullmatch(r"[a-z0-9]+(( [a-z]+)+|( [0-9]+)+)", log)
        for log in logs
    )


def generate(rng, kind):
    def log():
        letters, longest = rng.choice([LOWER, string.digits]), 2 if kind == "tiny" else 23
        words = [word(rng, rng.randint(1, longest), letters) for _ in range(rng.randint(1, 3))]
        return " ".join([word(rng, rng.randint(1, 3), "a1b2"), *words])

    return [[log() for _ in range(size(rng, kind, 1, 40, 100))]]
