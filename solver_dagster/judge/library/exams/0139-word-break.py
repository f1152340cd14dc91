# Signature: (string, string[]) -> bool
"""A model-written exam for problem 139."""

from functools import cache
from string import ascii_lowercase


def reference(s, word_dict):
    @cache
    def splits(rest):
        return not rest or any(
            rest.startswith(each) and splits(rest[len(each) :]) for each in word_dict
        )

    return splits(s)


def fast(s, word_dict):
    words, ends = set(word_dict), {0}
    for end in range(1, len(s) + 1):
        if any(at in ends and s[at:end] in words for at in range(max(0, end - 20), end)):
            ends.add(end)
    return len(s) in ends


def valid(s, word_dict):
    return (
        spelled(s, 1, 300)
        and 1 <= len(word_dict) == len(set(word_dict)) <= 1000
        and all(spelled(each, 1, 20) for each in word_dict)
    )


def generate(rng, kind):
    letters, length = alphabet(rng, kind), size(rng, kind, 1, 80, 300)
    longest, count = {"tiny": (3, 4), "wide": (5, 6), "medium": (20, 30), "max": (20, 1000)}[kind]
    if kind != "tiny" and rng.random() < 0.3:  # Every prefix splits in many ways.
        runs = ["a" * each for each in range(rng.randint(1, 2), longest + 1)]
        return ["a" * (length - 1) + rng.choice("abb"), runs]
    count = count if kind == "max" else rng.randint(1, count)
    words = list(dict.fromkeys(word(rng, letters, rng.randint(1, longest)) for _ in range(count)))
    s = ""
    while len(s + (each := rng.choice(words))) <= length:
        s += each
    if not s or rng.random() < 0.5:
        at = rng.randint(0, len(s))
        s = (s[:at] + rng.choice([*letters, "z"]) + s[at:])[:length]
    return [s, words]


def spelled(text, shortest, longest, letters=ascii_lowercase):
    return shortest <= len(text) <= longest and set(text) <= set(letters)


def size(rng, kind, least, medium, most):
    if kind == "max":
        return most
    return rng.randint(medium // 4, medium) if kind == "medium" else rng.randint(least, 9)


def alphabet(rng, kind):
    return rng.sample(
        ascii_lowercase, rng.choice([1, 2, 2, 3] if kind == "tiny" else [1, 2, 4, 26])
    )


def word(rng, letters, length):
    return "".join(rng.choices(letters, k=length))
