# Signature: (tree) -> i32[]
"""A model-written exam for problem 94."""

SIZES = {"tiny": (0, 6), "wide": (1, 12), "medium": (15, 60), "max": (100, 100)}


def children(root):
    """For each node's place in the array, the places of its children."""
    nodes = [i for i, value in enumerate(root) if value is not None]
    return {node: (2 * rank + 1, 2 * rank + 2) for rank, node in enumerate(nodes)}


def reference(root):
    def walk(node):
        return [*walk(below[node][0]), root[node], *walk(below[node][1])] if node in below else []

    below = children(root)
    return walk(0)


def fast(root):
    order = [0]
    for node, (left, right) in children(root).items():
        at = order.index(node)
        order[at : at + 1] = left, node, right
    return [root[node] for node in order[1::2]]


def valid(root):
    values = [value for value in root if value is not None]
    return len(values) <= 100 and all(abs(value) <= 100 for value in values)


def generate(rng, kind):
    def level_order(n):
        sizes, shape = (
            [n],
            rng.choice([rng.randrange] * 3 + [lambda n: 0, lambda n: n - 1, lambda n: n // 2]),
        )
        for size in sizes:
            if size:
                sizes += [left := shape(size), size - 1 - left]
        while sizes and not sizes[-1]:
            sizes.pop()
        return sizes

    top = 4 if kind == "tiny" else 100
    return [
        [
            rng.randint(-top, top) if size else None
            for size in level_order(rng.randint(*SIZES[kind]))
        ]
    ]
