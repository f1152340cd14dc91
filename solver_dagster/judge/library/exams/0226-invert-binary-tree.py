# Signature: (tree) -> tree
"""A model-written exam for problem 226."""


def reference(root):
    def mirrored(node):
        return node and [node[0], mirrored(node[2]), mirrored(node[1])]

    return flatten(mirrored(build(root)))


fast = reference


def valid(root):
    return is_tree(root, 0, 100, -100, 100)


def generate(rng, kind):
    values = numbers(rng, kind, size(rng, kind, 0, 60, 100), -100, 100)
    return [flatten(grow(rng, values))]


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
