# Signature: (string) -> bool
"""A model-written exam for problem 20."""

SIZES = {"tiny": (1, 3), "wide": (2, 8), "medium": (20, 150), "max": (5000, 5000)}
CLOSERS = {"(": ")", "[": "]", "{": "}"}


def reference(s):
    while (shorter := s.replace("()", "").replace("[]", "").replace("{}", "")) != s:
        s = shorter
    return not s


def fast(s):
    awaited = []
    for c in s:
        if c in CLOSERS:
            awaited.append(CLOSERS[c])
        elif not awaited or awaited.pop() != c:
            return False
    return not awaited


def valid(s):
    return 1 <= len(s) <= 10**4 and set(s) <= set("()[]{}")


def generate(rng, kind):
    s, awaited, closing = [], [], rng.choice([0, 0.3, 0.5, 0.9])
    for c in rng.choices(rng.choice(["(", "([{", "([{"]), k=rng.randint(*SIZES[kind])):
        while awaited and rng.random() < closing:
            s.append(awaited.pop())
        s.append(c)
        awaited.append(CLOSERS[c])
    s += reversed(awaited)
    i, j = rng.sample(range(len(s)), 2)
    match rng.randrange(7):
        case 0:
            s[i], s[j] = s[j], s[i]
        case 1:
            s[i] = rng.choice("()[]{}")
        case 2:
            s = s[: max(i, j)]
        case 3:
            s = s[i:]
    return ["".join(s)]
