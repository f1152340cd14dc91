# Signature: (char[][]) -> bool
"""A model-written exam for problem 36."""

from itertools import product

SIZES = {"tiny": (0, 4), "wide": (5, 25), "medium": (25, 60), "max": (81, 81)}
CELLS = list(product(range(9), repeat=2))


def reference(board):
    boxes = [
        [board[r + i][c + j] for i in range(3) for j in range(3)]
        for r in (0, 3, 6)
        for c in (0, 3, 6)
    ]
    units = [*board, *zip(*board, strict=False), *boxes]
    return all(unit.count(digit) <= 1 for unit in units for digit in "123456789")


def fast(board):
    claims = [
        (board[r][c], unit)
        for r, c in CELLS
        if board[r][c] != "."
        for unit in (r, 9 + c, 18 + r // 3 * 3 + c // 3)
    ]
    return len(claims) == len(set(claims))


def valid(board):
    return len(board) == 9 and all(len(row) == 9 and set(row) <= set("123456789.") for row in board)


def generate(rng, kind):
    digits, board = rng.sample("123456789", 9), [["."] * 9 for _ in range(9)]
    filled = rng.sample(CELLS, rng.randint(*SIZES[kind]))
    for r, c in filled:
        board[r][c] = digits[(3 * r + r // 3 + c) % 9]
    if (
        filled and rng.random() < 0.7
    ):  # One digit again, in its row, its column, its box or anywhere.
        (r, c), (i, j) = filled[0], rng.choice(CELLS)
        i, j = rng.choice([(r, j), (i, c), (r - r % 3 + i % 3, c - c % 3 + j % 3), (i, j)])
        board[i][j] = board[r][c]
    return [board]
