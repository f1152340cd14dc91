# Signature: (string, i32) -> string
"""A model-written exam for problem 6."""

from string import ascii_letters

SIZES = {"tiny": (1, 9), "wide": (1, 30), "medium": (50, 300), "max": (1000, 1000)}
ALPHABET = ascii_letters + ",."


def reference(s, num_rows):
    rows, row, step = [""] * num_rows, 0, 1
    for c in s:
        rows[row] += c
        if not 0 <= row + step < num_rows:
            step = -step
        row = (row + step) % num_rows
    return "".join(rows)


def fast(s, num_rows):
    period = max(1, 2 * num_rows - 2)
    return "".join(s[i] for i in sorted(range(len(s)), key=lambda i: min(i % period, -i % period)))


def valid(s, num_rows):
    return 1 <= len(s) <= 1000 and set(s) <= set(ALPHABET) and 1 <= num_rows <= 1000


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    rows = rng.choice([1, 2, n, 1000, rng.randint(1, n), rng.randint(1, n)])
    return ["".join(rng.choices(ALPHABET, k=n)), rng.randint(1, 5) if kind == "tiny" else rows]
