# Signature: (string, string[]) -> i32[]
"""A model-written exam for problem 30."""

import re
from collections import Counter, deque
from string import ascii_lowercase

SIZES = {"tiny": (1, 9), "wide": (5, 30), "medium": (40, 200), "max": (10**4, 10**4)}


def reference(s, words):
    width, total = len(words[0]), sum(map(len, words))
    return [
        start
        for start in range(len(s) - total + 1)
        if sorted(s[i : i + width] for i in range(start, start + total, width)) == sorted(words)
    ]


def fast(s, words):
    width, found = len(words[0]), []
    for offset in range(width):
        spare, window = Counter(words), deque()
        for end in range(offset + width, len(s) + 1, width):
            window.append(word := s[end - width : end])
            spare[word] -= 1
            while spare[word] < 0:
                spare[window.popleft()] += 1
            if len(window) == len(words):
                found.append(end - width * len(words))
    return found


def valid(s, words):
    return (
        bool(re.fullmatch("[a-z]{1,10000}", s))
        and 1 <= len(words) <= 5000
        and len(set(map(len, words))) == 1
        and all(re.fullmatch("[a-z]{1,30}", word) for word in words)
    )


def generate(rng, kind):
    n = rng.randint(*SIZES[kind])
    width, count = rng.randint(1, 2 if kind == "tiny" else 4), rng.randint(1, 3 + n // 20)
    if kind == "max":
        width, count = rng.choice([(1, 200), (2, 5000), (2, 100), (30, 20), (30, 300), (5, 12)])
    letters = rng.choice(["a", "ab", "ab", "abc", ascii_lowercase])
    words = ["".join(rng.choices(letters, k=width)) for _ in range(count)]
    s = ""
    while len(s) < n:
        s += rng.choice(["".join(rng.sample(words, count)), rng.choice(words), rng.choice(letters)])
    return [s[:n], words]
