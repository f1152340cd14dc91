# Signature: (string) -> string
"""A model-written exam for problem 71."""

import posixpath
import re

SIZES = {"tiny": (1, 4), "wide": (1, 9), "medium": (10, 60), "max": (3000, 3000)}
NAMES = ["a", "b", "...", "....", ".a", "..a", "a.", "a..", "a.b", "_", "Z9_"]


def reference(path):
    kept = []
    for name in path.split("/"):
        if name == "..":
            kept = kept[:-1]
        elif name not in ("", "."):
            kept.append(name)
    return "/" + "/".join(kept)


def fast(path):
    return posixpath.normpath("/" + path.lstrip("/"))


def valid(path):
    return bool(re.fullmatch("/[A-Za-z0-9./_]{0,2999}", path))


def generate(rng, kind):
    names = rng.choice([NAMES[:3], NAMES]) + ["", ".", ".."] * rng.choice([1, 1, 3])
    return [("/" + "/".join(rng.choices(names, k=rng.randint(*SIZES[kind]))))[:3000]]
