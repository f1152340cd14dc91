# Signature: (tree) -> bool
"""A model-written exam for problem 98."""

import math

SIZES = {"tiny": (1, 6), "wide": (1, 10), "medium": (15, 80), "max": (10**4, 10**4)}
LOW, HIGH = -(2**31), 2**31 - 1


def reference(root):
    nodes = [i for i, value in enumerate(root) if value is not None]
    left_child = {node: 2 * rank + 1 for rank, node in enumerate(nodes)}

    def in_order(node):
        if node in left_child:
            in_order(left_child[node])
            values.append(root[node])
            in_order(left_child[node] + 1)

    values = []
    in_order(0)
    return values == sorted(set(values))


def fast(root):
    ranges = [(-math.inf, math.inf)]
    for value, (low, high) in zip(root, ranges, strict=False):
        if value is not None:
            if not low < value < high:
                return False
            ranges += [(low, value), (value, high)]
    return True


def valid(root):
    values = [value for value in root if value is not None]
    return 1 <= len(values) <= 10**4 and min(values) >= LOW and max(values) <= HIGH


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    values = sorted(rng.sample(range(-4, 5) if kind == "tiny" else range(LOW, HIGH + 1), n))
    if kind != "tiny":
        values[0], values[-1] = rng.choice([LOW, values[0]]), rng.choice([HIGH, values[-1]])
    if n > 1 and rng.random() < 0.6:  # Neighbours in order may lie far apart in the tree.
        i = rng.randrange(n - 1)
        values[i], values[i + 1] = values[i + 1], rng.choice(values[i : i + 2])
    pick = rng.choice([rng.choice] * 4 + [lambda span: span[0], lambda span: span[-1]])
    spans, root = [range(n)], []
    for span in spans:
        root.append(values[at := pick(span)] if span else None)
        spans += [range(span.start, at), range(at + 1, span.stop)] if span else []
    while root[-1] is None:
        root.pop()
    return [root]
