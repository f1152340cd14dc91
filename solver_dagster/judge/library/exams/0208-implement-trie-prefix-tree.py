# Signature: Trie()
# Signature: insert(string)
# Signature: search(string) -> bool
# Signature: startsWith(string) -> bool
"""A model-written exam for problem 208."""

from bisect import bisect_left
from string import ascii_lowercase


def reference(calls, arguments):
    words, results = [], [None]
    for call, (text,) in zip(calls[1:], arguments[1:]):
        if call == "insert":
            results.append(words.append(text))
        elif call == "search":
            results.append(text in words)
        else:
            results.append(any(each.startswith(text) for each in words))
    return results


def fast(calls, arguments):
    words, results = ["~"], [None]
    for call, (text,) in zip(calls[1:], arguments[1:]):
        at = bisect_left(words, text)
        if call == "insert":
            results.append(words.insert(at, text))
        else:
            results.append(words[at] == text if call == "search" else words[at].startswith(text))
    return results


def valid(calls, arguments):
    return (
        len(calls) == len(arguments) <= 3 * 10**4 + 1
        and (calls[:1], arguments[:1]) == (["Trie"], [[]])
        and set(calls[1:]) <= {"insert", "search", "startsWith"}
        and all(len(each) == 1 and spelled(each[0], 1, 2000) for each in arguments[1:])
        # Both limits at once would be 60 MB of text, which no tree of letters has room for.
        and sum(len(each[0]) for each in arguments[1:]) <= 3 * 10**5
    )


def generate(rng, kind):
    count, longest = size(rng, kind, 1, 100, 3 * 10**4), 3 if kind == "tiny" else 8
    if kind == "max" and rng.random() < 0.3:
        count, longest = 100, 2000
    letters = alphabet(rng, kind)
    stems = [word(rng, letters, longest) for _ in range(count // 4 + 1)]
    calls = rng.choices(["insert", "search", "startsWith"], k=count)
    cuts = [longest, 1, *rng.choices(range(1, longest + 1), k=4)]
    return [["Trie", *calls], [[], *([rng.choice(stems)[: rng.choice(cuts)]] for _ in calls)]]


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
