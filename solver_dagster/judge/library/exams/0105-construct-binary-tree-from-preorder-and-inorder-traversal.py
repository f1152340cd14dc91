# Signature: (i32[], i32[]) -> tree
"""A model-written exam for problem 105."""


def reference(preorder, inorder):
    def part(pre, order):
        if not pre:
            return None
        at = order.index(pre[0])
        return [pre[0], part(pre[1 : at + 1], order[:at]), part(pre[at + 1 :], order[at + 1 :])]

    return flatten(part(preorder, inorder))


def rebuilt(preorder, inorder):
    place = {value: at for at, value in enumerate(inorder)}
    stack = [root := [preorder[0], None, None]]
    for value in preorder[1:]:
        node, parent = [value, None, None], None
        while stack and place[stack[-1][0]] < place[value]:
            parent = stack.pop()
        if parent:
            parent[2] = node
        else:
            stack[-1][1] = node
        stack.append(node)
    return root


def fast(preorder, inorder):
    return flatten(rebuilt(preorder, inorder))


def valid(preorder, inorder):
    return (
        within(preorder, 1, 3000, -3000, 3000)
        and sorted(set(preorder)) == sorted(preorder) == sorted(inorder)
        and left_to_right(rebuilt(preorder, inorder)) == inorder
    )


def generate(rng, kind):
    span = range(-4, 6) if kind == "tiny" else range(-2999, 3000)
    inorder = rng.sample(span, size(rng, kind, 1, 150, 3000))
    if kind != "tiny":
        inorder[rng.randrange(len(inorder))] = rng.choice([-3000, 3000])
    preorder, stack = [], [grow(rng, inorder)]
    while stack:
        if node := stack.pop():
            preorder.append(node[0])
            stack += node[2], node[1]
    return [preorder, inorder]


def within(values, fewest, most, low, high):
    return (
        fewest <= len(values) <= most
        and low <= min(values, default=low)
        and max(values, default=high) <= high
    )


def size(rng, kind, least, medium, most):
    if kind == "max":
        return most
    return rng.randint(medium // 4, medium) if kind == "medium" else rng.randint(least, 9)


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
