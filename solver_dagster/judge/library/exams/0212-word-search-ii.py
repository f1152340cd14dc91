# Signature: (char[][], string[]) -> string[]
"""A model-written exam for problem 212."""

from itertools import product
from string import ascii_lowercase


def reference(board, words):
    def spells(rest, path):
        r, c = path[-1]
        return board[r][c] == rest[0] and (
            not rest[1:]
            or any(spells(rest[1:], [*path, to]) for to in around(board, r, c) if to not in path)
        )

    cells = list(product(range(len(board)), range(len(board[0]))))
    return [each for each in words if any(spells(each, [cell]) for cell in cells)]


def fast(board, words):
    cells = list(product(range(len(board)), range(len(board[0]))))
    near = {cell: around(board, *cell) for cell in cells}
    free, tree, found = {(r, c): board[r][c] for r, c in cells}, {}, []
    for each in words:
        node = tree
        for letter in each:
            node = node.setdefault(letter, {})
        node["word"] = each

    def walk(cell, parent):
        node = parent[letter := free[cell]]
        if "word" in node:
            found.append(node.pop("word"))
        free[cell] = None
        for to in near[cell]:
            if free[to] in node:
                walk(to, node)
        free[cell] = letter
        if not node:
            del parent[letter]

    for cell in cells:
        if free[cell] in tree:
            walk(cell, tree)
    return found


def valid(board, words):
    return (
        is_grid(board, 12)
        and all(spelled(cell, 1, 1) for row in board for cell in row)
        and 1 <= len(words) == len(set(words)) <= 3 * 10**4
        and all(spelled(each, 1, 10) for each in words)
    )


def generate(rng, kind):
    rows, columns = sides(rng, kind, 7, 12)
    letters = rng.sample(ascii_lowercase, rng.choice([5, 26] if kind == "max" else [2, 3, 3, 6]))
    board = [rng.choices(letters, k=columns) for _ in range(rows)]
    count, longest = {"tiny": (3, 4), "wide": (5, 10), "medium": (25, 10), "max": (2000, 10)}[kind]
    words = []
    for _ in range(rng.randint(1, count)):  # A walk may cross itself, and then may not be there.
        path = [(rng.randrange(rows), rng.randrange(columns))]
        for _ in range(rng.randrange(longest)):
            path.append(rng.choice(around(board, *path[-1]) or path))
        words.append("".join(board[r][c] for r, c in path))
    others = 3 * 10**4 if kind == "max" else rng.randrange(3)
    words += [word(rng, letters, rng.randint(longest - 2, longest)) for _ in range(others)]
    return [board, list(dict.fromkeys(words))[: 3 * 10**4]]


def spelled(text, shortest, longest, letters=ascii_lowercase):
    return shortest <= len(text) <= longest and set(text) <= set(letters)


def word(rng, letters, length):
    return "".join(rng.choices(letters, k=length))


def sides(rng, kind, medium, most):
    if kind == "max":
        return rng.choice([(most, most)] * 6 + [(1, most), (most, 1)])
    longest = medium if kind == "medium" else 5
    return rng.randint(1, longest), rng.randint(1, longest)


def is_grid(grid, most):
    widths = set(map(len, grid))
    return 1 <= len(grid) <= most and len(widths) == 1 and 1 <= widths.pop() <= most


def around(grid, r, c):
    steps = (r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)
    return [(y, x) for y, x in steps if 0 <= y < len(grid) and 0 <= x < len(grid[0])]
