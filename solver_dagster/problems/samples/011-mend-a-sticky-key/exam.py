from itertools import groupby


def reference(text, key):
    return "".join(key if character == key else "".join(run) for character, run in groupby(text))


def valid(text, key):
    return len(text) <= 10**4 and len(key) == 1


def generate(rng, kind):
    alphabet = "abé" if kind == "tiny" else rng.sample("a \"'\\\n\té字🙂", 3)
    length = {"medium": rng.randint(20, 80), "max": 10**4}.get(kind, rng.randint(0, 7))
    return ["".join(rng.choices(alphabet, k=length)), rng.choice(alphabet)]
