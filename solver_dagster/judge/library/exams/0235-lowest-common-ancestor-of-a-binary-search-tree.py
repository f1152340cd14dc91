# Signature: (tree, node, node) -> node
"""A model-written exam for problem 235."""


def reference(root, p, q):
    above = (node for node in subtrees(build(root)) if {p, q} <= set(left_to_right(node)))
    return list(above)[-1][0]


def fast(root, p, q):
    """In level order, the first value from one to the other is where their paths part."""
    return next(value for value in root if value is not None and min(p, q) <= value <= max(p, q))


def valid(root, p, q):
    if not is_tree(root, 2, 10**5, -(10**9), 10**9):
        return False
    values = left_to_right(build(root))
    return p != q and p in values and q in values and values == sorted(set(values))


def generate(rng, kind):
    count = size(rng, kind, 2, 60, 10**5)
    reach = count if kind == "tiny" else rng.choice([count, 10**9])
    values = sorted(rng.sample(range(-reach, reach + 1), count))
    if rng.random() < 0.3:
        values[0], values[-1] = -reach, reach
    at = rng.randrange(count - 1)
    return [flatten(grow(rng, values)), *rng.sample(rng.choice([values, values[at : at + 4]]), 2)]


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


def subtrees(tree):
    found = [tree] if tree else []
    for node in found:
        found += filter(None, node[1:])
    return found
