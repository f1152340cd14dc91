# Signature: (tree, tree) -> bool
"""A model-written exam for problem 100."""

from collections import deque
from itertools import zip_longest

SIZES = {"tiny": (0, 4), "wide": (1, 10), "medium": (15, 60), "max": (100, 100)}


def reference(p, q):
    def values_by_path(root):
        paths, values = deque([""]), {}
        for value in root:
            path = paths.popleft() if paths else None
            if value is not None:
                values[path] = value
                paths += [path + "L", path + "R"]
        return values

    return values_by_path(p) == values_by_path(q)


def fast(p, q):
    return all(a == b for a, b in zip_longest(p, q))


def valid(p, q):
    trees = [[value for value in root if value is not None] for root in (p, q)]
    return all(
        len(values) <= 100 and all(abs(value) <= 10**4 for value in values) for values in trees
    )


def generate(rng, kind):
    def tree(values):  # Of a random shape, with these values in level order.
        root, free, gaps = [], 1, rng.choice([0, 0.3, 0.7])
        for value in values:
            while free > 1 and rng.random() < gaps:
                root.append(None)
                free -= 1
            root.append(value)
            free += 1
        return root

    pool = (
        [0, 1]
        if kind == "tiny"
        else rng.choice([range(-(10**4), 10**4 + 1), [-(10**4), 10**4], [0]])
    )
    values = rng.choices(pool, k=rng.randint(*SIZES[kind]))
    p = tree(values)
    changed, at = p[:], rng.choice([i for i, value in enumerate(p) if value is not None] or [0])
    changed[at : at + 1] = [rng.choice([1, *rng.choices(pool)])]
    return rng.sample([p, rng.choice([p, p, changed, tree(values), tree(values[:-1])])], 2)
