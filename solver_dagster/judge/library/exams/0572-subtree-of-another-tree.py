# Signature: (tree, tree) -> bool
"""A model-written exam for problem 572."""


def reference(root, sub_root):
    wanted = flatten(build(sub_root))
    return any(flatten(node) == wanted for node in subtrees(build(root)))


def fast(root, sub_root):
    shapes = {}

    def number(node):
        if not node:
            return -1
        return shapes.setdefault((node[0], number(node[1]), number(node[2])), len(shapes))

    number(build(root))
    known = len(shapes)
    return number(build(sub_root)) < known


def valid(root, sub_root):
    return is_tree(root, 1, 2000, -(10**4), 10**4) and is_tree(sub_root, 1, 1000, -(10**4), 10**4)


def generate(rng, kind):
    count = size(rng, kind, 1, 60, 2000)
    # Some of these values end in another one, which misleads a search in a tree's text.
    pool = rng.choice([[1], [1, 2], [2, 12, -2, 22], numbers(rng, kind, count, -(10**4), 10**4)])
    tree = grow(rng, rng.choices(pool, k=count))
    root, nodes = flatten(tree), subtrees(tree)
    sizes = {id(None): 0}
    for node in reversed(nodes):
        sizes[id(node)] = 1 + sizes[id(node[1])] + sizes[id(node[2])]
    fitting = [node for node in nodes if sizes[id(node)] <= 1000]
    part = max(fitting, key=lambda node: sizes[id(node)]) if kind == "max" else rng.choice(fitting)
    node, change = rng.choice(subtrees(part)), rng.randrange(6)
    if change == 0:
        node[0] = rng.choice(pool)
    elif change == 1:
        node[1:] = node[2], node[1]
    elif change == 2:
        node[rng.choice([1, 2])] = None
    elif change == 3 and sizes[id(part)] < 1000:
        node[rng.choice([1, 2])] = [rng.choice(pool), None, None]
    return [root, flatten(part)]


def size(rng, kind, least, medium, most):
    if kind == "max":
        return most
    return rng.randint(medium // 4, medium) if kind == "medium" else rng.randint(least, 9)


def numbers(rng, kind, count, low, high):
    if kind == "tiny":
        return rng.choices(range(max(low, -4), min(high, rng.choice([2, 5, 9])) + 1), k=count)
    few = [low, low + 1, high - 1, high, rng.randint(low, high)]
    values = rng.choices(rng.choice([few, range(low, high + 1), range(low, high + 1)]), k=count)
    order = rng.randrange(5)
    return sorted(values, reverse=order == 1) if order < 2 else values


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


def subtrees(tree):
    found = [tree] if tree else []
    for node in found:
        found += filter(None, node[1:])
    return found
