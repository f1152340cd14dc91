# Signature: (char[][], string) -> bool
"""A model-written exam for problem 79."""

import re
from collections import defaultdict
from itertools import product
from string import ascii_letters

SIZES = {"tiny": (1, 3), "wide": (2, 4), "medium": (4, 5), "max": (6, 6)}


def beside(r, c):
    return [(r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)]


def reference(board, word):
    letters = {(r, c): letter for r, row in enumerate(board) for c, letter in enumerate(row)}

    def spells(path):
        return len(path) == len(word) or any(
            spells([*path, cell])
            for cell in (beside(*path[-1]) if path else letters)
            if letters.get(cell) == word[len(path)] and cell not in path
        )

    return spells([])


def fast(board, word):
    places = defaultdict(set)
    for r, c in product(range(len(board)), range(len(board[0]))):
        places[board[r][c]].add((r, c))
    if any(len(places[letter]) < word.count(letter) for letter in word):
        return False
    usable = [places[word[-1]]]  # For each letter, the cells from which a walk could finish.
    for letter in reversed(word[:-1]):
        usable.insert(0, places[letter] & {cell for after in usable[0] for cell in beside(*after)})

    def finishes(cell, used):
        return len(used) == len(word) or any(
            finishes(after, used | {after})
            for after in usable[len(used)].intersection(beside(*cell)) - used
        )

    return any(finishes(cell, {cell}) for cell in usable[0])


def valid(board, word):
    return (
        1 <= len(board) <= 6
        and all(
            len(row) == len(board[0]) and re.fullmatch("[A-Za-z]{1,6}", "".join(row))
            for row in board
        )
        and bool(re.fullmatch("[A-Za-z]{1,15}", word))
    )


def generate(rng, kind):
    m, n = rng.randint(*SIZES[kind]), rng.randint(*SIZES[kind])
    letters = rng.choice(["ab", "aAb"] if kind == "tiny" else ["ab", "aab", "abcA", ascii_letters])
    board = [rng.choices(letters, k=n) for _ in range(m)]
    path, may_cross = [(rng.randrange(m), rng.randrange(n))], rng.random() < 0.4
    for _ in range(14 if kind == "max" else rng.randrange(min(15, m * n + 1))):
        if steps := [
            (r, c)
            for r, c in beside(*path[-1])
            if 0 <= r < m and 0 <= c < n and (may_cross or (r, c) not in path)
        ]:
            path.append(rng.choice(steps))
    word = [board[r][c] for r, c in path]
    if rng.random() < 0.3:
        word[rng.choice([-1, rng.randrange(len(word))])] = rng.choice(letters + "z")
    return [board, "".join(word)]
