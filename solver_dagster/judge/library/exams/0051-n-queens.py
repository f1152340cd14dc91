# Signature: (i32) -> string[][]
"""A model-written exam for problem 51."""

SIZES = {"tiny": (1, 5), "wide": (1, 7), "medium": (8, 8), "max": (9, 9)}


def reference(n):
    placings = [[]]
    for row in range(n):
        placings = [
            [*queens, column]
            for queens in placings
            for column in range(n)
            if all(abs(column - c) not in (0, row - r) for r, c in enumerate(queens))
        ]
    return [["." * c + "Q" + "." * (n - 1 - c) for c in queens] for queens in placings]


def fast(n):
    def boards(rows, columns, left, right):
        if len(rows) == n:
            yield rows
        for c in range(n):
            if not (bit := 1 << c) & (columns | left | right):
                row = "Q".rjust(c + 1, ".").ljust(n, ".")
                yield from boards(
                    [*rows, row], columns | bit, (left | bit) << 1, (right | bit) >> 1
                )

    return list(boards([], 0, 0, 0))


def valid(n):
    return 1 <= n <= 9


def generate(rng, kind):
    return [rng.randint(*SIZES[kind])]
