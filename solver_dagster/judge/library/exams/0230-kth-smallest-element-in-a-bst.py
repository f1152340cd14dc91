# Signature: (tree, i32) -> i32
"""A model-written exam for problem 230."""


def reference(root, k):
    return sorted(value for value in root if value is not None)[k - 1]


def fast(root, k):
    return left_to_right(build(root))[k - 1]


def valid(root, k):
    if not is_tree(root, 1, 10**4, 0, 10**4):
        return False
    values = left_to_right(build(root))
    return 1 <= k <= len(values) and values == sorted(set(values))


def generate(rng, kind):
    count = size(rng, kind, 1, 150, 10**4)
    values = sorted(rng.sample(range(12 if kind == "tiny" else 10**4 + 1), count))
    return [
        flatten(grow(rng, values)),
        rng.choice([1, count, *rng.choices(range(1, count + 1), k=3)]),
    ]


def size(rng, kind, least, medium, most):
    if kind == "max":
        return most
    return rng.randint(medium // 4, medium) if kind == "medium" else rng.randint(least, 9)


def is_tree(items, fewest, most, low, high):
    places = 1
    for item in items:
        if not places:
            return False
        places += -1 if item is None else 1
    values = [item for item in items if item is not None]
    return fewest <= len(values) <= most and all(low <= value <= high for value in values)


def build(items):
    """A node is [value, left, right]."""
    nodes = [None if item is None else [item, None, None] for item in items]
    children = iter(nodes[1:])
    for node in filter(None, nodes):
        node[1:] = next(children, None), next(children, None)
    return nodes[0] if nodes else None


def flatten(tree):
    queue = [tree]
    for node in queue:
        queue += node[1:] if node else []
    while queue and queue[-1] is None:
        queue.pop()
    return [node and node[0] for node in queue]


def grow(rng, values):
    """A balanced, random, zigzag or one-sided tree that has these values from left to right."""
    shape = rng.choice(["balanced", "random", "random", "random", "zigzag", "left", "right"])

    def part(low, high):
        if low > high:
            return None
        if shape == "random":
            at = rng.randint(low, high)
        elif shape == "zigzag":
            at = rng.choice((low, high))
        else:
            at = {"balanced": (low + high) // 2, "left": high, "right": low}[shape]
        return [values[at], part(low, at - 1), part(at + 1, high)]

    return part(0, len(values) - 1)


def left_to_right(tree):
    values, stack = [], []
    while tree or stack:
        while tree:
            stack.append(tree)
            tree = tree[1]
        value, _, tree = stack.pop()
        values.append(value)
    return values
