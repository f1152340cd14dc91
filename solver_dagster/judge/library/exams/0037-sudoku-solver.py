# Signature: (char[][]), changing argument 1
"""A model-written exam for problem 37."""

from itertools import islice, product

SIZES = {"tiny": (1, 8), "wide": (9, 25), "medium": (30, 45), "max": (52, 52)}
DIGITS = set("123456789")
CELLS = list(product(range(9), repeat=2))
PEERS = {
    (r, c): [
        (i, j)
        for i, j in CELLS
        if (i, j) != (r, c) and (i == r or j == c or (i // 3, j // 3) == (r // 3, c // 3))
    ]
    for r, c in CELLS
}
FEWEST_CLUES = 17  # With fewer, no puzzle has just one solution.


def options(board, cell):
    return DIGITS - {board[r][c] for r, c in PEERS[cell]}


def reference(board):
    for r, c in CELLS:
        if board[r][c] == ".":
            for digit in sorted(options(board, (r, c))):
                board[r][c] = digit
                if reference(board):
                    return board
            board[r][c] = "."
            return None
    return board


def solutions(board):
    def fill(left):
        if not left:
            yield [row[:] for row in board]
            return
        r, c = cell = min(left, key=lambda cell: len(left[cell]))
        free = left.pop(cell)
        for digit in sorted(free):
            board[r][c] = digit
            yield from fill(
                left | {peer: left[peer] - {digit} for peer in PEERS[cell] if peer in left}
            )

    board = [row[:] for row in board]
    return fill({(r, c): options(board, (r, c)) for r, c in CELLS if board[r][c] == "."})


def fast(board):
    return next(solutions(board))


def valid(board):
    if len(board) != 9 or any(len(row) != 9 for row in board):
        return False
    clues = [(r, c) for r, c in CELLS if board[r][c] != "."]
    return (
        len(clues) >= FEWEST_CLUES
        and all(board[r][c] in options(board, (r, c)) for r, c in clues)
        and len(list(islice(solutions(board), 2))) == 1
    )


def generate(rng, kind):
    board = [["."] * 9 for _ in range(9)]
    for start in (0, 3, 6):  # The boxes on the diagonal do not constrain each other.
        for i, digit in enumerate(rng.sample("123456789", 9)):
            board[start + i // 3][start + i % 3] = digit
    board = fast(board)
    for r, c in rng.sample(CELLS, rng.randint(*SIZES[kind])):
        board[r][c] = "."
    while len(found := list(islice(solutions(board), 2))) > 1:
        r, c = rng.choice([(r, c) for r, c in CELLS if found[0][r][c] != found[1][r][c]])
        board[r][c] = found[0][r][c]
    return [board]
