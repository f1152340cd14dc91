# Model-written. Each exam here is this text followed by its own; see docs/accuracy.md.
# ruff: noqa
import bisect, collections, functools, heapq, itertools, math, re, string

LOWER = string.ascii_lowercase
MOD = 10**9 + 7


def within(values, shortest, longest, low, high):
    return shortest <= len(values) <= longest and all(low <= v <= high for v in values)


def spelled(text, shortest, longest, letters=LOWER):
    return shortest <= len(text) <= longest and set(text) <= set(letters)


def size(rng, kind, least, medium, most):
    if kind == "max":
        return most
    if kind == "medium":
        return rng.randint(max(least, medium // 2), medium)
    return rng.randint(least, min(most, least + 7))


def number(rng, kind, low, high):
    if kind == "tiny":
        return rng.randint(low, min(high, low + 9))
    return rng.choice(
        [
            low,
            high,
            rng.randint(low, high),
            rng.randint(low, high),
            min(high, low + int((high - low + 1) ** rng.random())),
        ]
    )


def numbers(rng, kind, count, low, high):
    if kind == "tiny":
        high = min(high, low + 9)
    shape = rng.randrange(6)
    if shape == 0:
        return [number(rng, kind, low, high)] * count
    if shape == 1:
        return rng.choices([number(rng, kind, low, high) for _ in range(3)], k=count)
    values = rng.choices(range(low, high + 1), k=count)
    return sorted(values, reverse=shape == 3) if shape < 4 else values


def word(rng, length, letters=LOWER):
    return "".join(
        rng.choices(letters[: rng.choice([1, 2, 3, 3, len(letters), len(letters)])], k=length)
    )
