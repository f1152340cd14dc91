# Signature: (string) -> bool
"""A model-written exam for problem 65."""

import re
import string
from string import ascii_letters

ALPHABET = ascii_letters + string.digits + "+-."


def reference(s):
    return bool(
        re.fullmatch(r"[+-]?([0-9]+|[0-9]+\.|[0-9]+\.[0-9]+|\.[0-9]+)([eE][+-]?[0-9]+)?", s)
    )


def fast(s):
    try:
        float(s)
    except ValueError:
        return False
    return set(s) <= set("0123456789+-.eE")


def valid(s):
    return 1 <= len(s) <= 20 and set(s) <= set(ALPHABET)


def generate(rng, kind):
    def digits():
        return "".join(rng.choices(string.digits, k=rng.choice([0, 1, 1, 4])))

    if kind == "tiny":
        return ["".join(rng.choices("019.eE+-", k=rng.randint(1, 4)))]
    signs = ["", "", "+", "-"]
    if kind != "max" and rng.random() < 0.15:  # What a language's own parser may accept.
        return [
            rng.choice(signs)
            + rng.choice(["inf", "Infinity", "infinity", "nan", "NaN", "0x1F", "1f", "2D"])
        ]
    s = rng.choice(signs) + digits() + rng.choice(["", "."]) + digits()
    s += rng.choice(["", rng.choice("eE") + rng.choice(signs) + digits()])
    if not s or rng.random() < 0.4:
        i = rng.randint(0, len(s))
        s = s[:i] + rng.choice([*"+-.eE", rng.choice(ALPHABET)]) + s[i:]
    return [s.ljust(20, "9") if kind == "max" else s]
