# Signature: (i32) -> tree[]
"""A model-written exam for problem 95."""

SIZES = {"tiny": (1, 4), "wide": (1, 6), "medium": (7, 7), "max": (8, 8)}


def level_order(tree):
    nodes = [tree]
    for node in nodes:
        nodes += node[1:] if node else []
    while nodes[-1] is None:
        nodes.pop()
    return [node and node[0] for node in nodes]


def reference(n):
    def trees(low, high):
        return [
            (root, left, right)
            for root in range(low, high + 1)
            for left in trees(low, root - 1)
            for right in trees(root + 1, high)
        ] or [None]

    return [level_order(tree) for tree in trees(1, n)]


def fast(n):
    def with_largest(tree, value):  # It goes anywhere on the way down to the right.
        yield value, tree, None
        if tree:
            yield from ((*tree[:2], right) for right in with_largest(tree[2], value))

    trees = [None]
    for value in range(1, n + 1):
        trees = [grown for tree in trees for grown in with_largest(tree, value)]
    return [level_order(tree) for tree in trees]


def valid(n):
    return 1 <= n <= 8


def generate(rng, kind):
    return [rng.randint(*SIZES[kind])]
