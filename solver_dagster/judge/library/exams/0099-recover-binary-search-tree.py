# Signature: (tree), changing argument 1
"""A model-written exam for problem 99."""

from itertools import pairwise

SIZES = {"tiny": (2, 6), "wide": (2, 10), "medium": (15, 80), "max": (1000, 1000)}
LOW, HIGH = -(2**31), 2**31 - 1


def in_order(root):
    """The nodes' places in the array, from the leftmost node to the rightmost."""
    paths = [""]
    for value, path in zip(root, paths, strict=False):
        paths += [] if value is None else [path + "0", path + "2"]
    return sorted(
        (i for i, value in enumerate(root) if value is not None), key=lambda i: paths[i] + "1"
    )


def reference(root):
    places = in_order(root)
    for place, value in zip(places, sorted(root[i] for i in places), strict=False):
        root[place] = value
    return root


def fast(root):
    falls = [(i, j) for i, j in pairwise(in_order(root)) if root[i] > root[j]]
    i, j = falls[0][0], falls[-1][1]
    root[i], root[j] = root[j], root[i]
    return root


def valid(root):
    values = [root[i] for i in in_order(root)]
    return (
        2 <= len(set(values)) == len(values) <= 1000
        and min(values) >= LOW
        and max(values) <= HIGH
        and sum(a != b for a, b in zip(values, sorted(values), strict=False)) == 2
    )


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    values = sorted(rng.sample(range(-3, 6) if kind == "tiny" else range(LOW, HIGH + 1), n))
    if kind != "tiny" and rng.random() < 0.5:
        values[0], values[-1] = LOW, HIGH
    i = rng.randrange(n - 1)
    i, j = rng.choice([(i, i + 1), (0, n - 1), rng.sample(range(n), 2), rng.sample(range(n), 2)])
    values[i], values[j] = values[j], values[i]
    lean, parts, root = rng.choice([None, None, None, 0, 0.5, 1]), [values], []
    for part in parts:
        at = round((len(part) - 1) * (rng.random() if lean is None else lean))
        root.append(part[at] if part else None)
        parts += [part[:at], part[at + 1 :]] if part else []
    while root[-1] is None:
        root.pop()
    return [root]
