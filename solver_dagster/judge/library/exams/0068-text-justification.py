# Signature: (string[], i32) -> string[]
"""A model-written exam for problem 68."""

from itertools import accumulate
from string import ascii_letters, punctuation

SIZES = {"tiny": (1, 6), "wide": (1, 12), "medium": (15, 60), "max": (300, 300)}
ALPHABET = ascii_letters + punctuation


def reference(words, max_width):
    lines = [[]]
    for word in words:
        if len(" ".join([*lines[-1], word])) > max_width:
            lines.append([])
        lines[-1].append(word)
    for line in lines[:-1]:
        for space in range(max_width - len("".join(line))):
            line[space % max(1, len(line) - 1)] += " "
    return ["".join(line) for line in lines[:-1]] + [" ".join(lines[-1]).ljust(max_width)]


def fast(words, max_width):
    count = sum(
        end <= max_width + 1 for end in accumulate(len(word) + 1 for word in words[:max_width])
    )
    line, rest = words[:count], words[count:]
    gap, wider = (
        divmod(max_width - sum(map(len, line)), count - 1) if rest and count > 1 else (1, 0)
    )
    text = (" " * gap).join(word + " " * (i < wider) for i, word in enumerate(line))
    return [text.ljust(max_width), *(fast(rest, max_width) if rest else [])]


def valid(words, max_width):
    return (
        1 <= len(words) <= 300
        and max_width <= 100
        and all(
            1 <= len(word) <= min(20, max_width) and set(word) <= set(ALPHABET) for word in words
        )
    )


def generate(rng, kind):
    width = (
        rng.randint(1, 9)
        if kind == "tiny"
        else rng.choice([20, 100, rng.randint(1, 30), rng.randint(1, 100)])
    )
    longest = min(width, rng.choice([2, 3, 7, 20]))
    letters = "abc" if kind == "tiny" else ALPHABET
    return [
        [
            "".join(rng.choices(letters, k=rng.randint(1, longest)))
            for _ in range(rng.randint(*SIZES[kind]))
        ],
        width,
    ]
