# Signature: WordDictionary()
# Signature: addWord(string)
# Signature: search(string) -> bool
"""A model-written exam for problem 211."""

from bisect import bisect_left, insort
from string import ascii_lowercase


def reference(calls, arguments):
    words, results = [], [None]
    for call, (text,) in zip(calls[1:], arguments[1:]):
        if call == "addWord":
            results.append(words.append(text))
        else:
            alike = (each for each in words if len(each) == len(text))
            results.append(any(all(a in (b, ".") for a, b in zip(text, each)) for each in alike))
    return results


def fast(calls, arguments):
    words, results = ["~"], [None]

    def matches(start, rest):
        known, dot, rest = rest.partition(".")
        start += known
        at = bisect_left(words, start)
        if not dot:
            return words[at] == start
        at = bisect_left(words, start + "a")
        while words[at] != "~" and words[at].startswith(start):
            longer = words[at][: len(start) + 1]
            if matches(longer, rest):
                return True
            at = bisect_left(words, longer + "{")
        return False

    for call, (text,) in zip(calls[1:], arguments[1:]):
        results.append(insort(words, text) if call == "addWord" else matches("", text))
    return results


def valid(calls, arguments):
    dots = {"addWord": 0, "search": 2}
    return (
        len(calls) == len(arguments) <= 10**4 + 1
        and (calls[:1], arguments[:1]) == (["WordDictionary"], [[]])
        and all(
            call in dots
            and len(each) == 1
            and spelled(each[0], 1, 25, ascii_lowercase + ".")
            and each[0].count(".") <= dots[call]
            for call, each in zip(calls[1:], arguments[1:])
        )
    )


def generate(rng, kind):
    letters, longest = alphabet(rng, kind), 3 if kind == "tiny" else rng.choice([5, 25])
    calls = rng.choices(["addWord", "search"], k=size(rng, kind, 1, 80, 10**4))
    stems = [word(rng, letters, longest) for _ in range(len(calls) // 4 + 1)]
    arguments = [[]]
    for call in calls:
        text = list(rng.choice(stems)[: rng.choice([longest, rng.randint(1, longest)])])
        for _ in range(rng.randrange(4) if call == "search" else 0):
            text[rng.randrange(len(text))] = "." if text.count(".") < 2 else rng.choice(letters)
        arguments.append(["".join(text)])
    return [["WordDictionary", *calls], arguments]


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
