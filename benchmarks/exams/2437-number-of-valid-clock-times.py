# Model-written. It follows prelude.py.
# ruff: noqa
TIMES = [f"{h:02}:{m:02}" for h in range(24) for m in range(60)]


def reference(time):
    return len(re.findall(time.replace("?", r"\d"), " ".join(TIMES)))


fast = reference


def valid(time):
    return bool(re.fullmatch(r"([01?][\d?]|2[0-3?]):[0-5?][\d?]", time))


def generate(rng, kind):
    return ["".join("?" if c != ":" and rng.random() < 0.4 else c for c in rng.choice(TIMES))]
