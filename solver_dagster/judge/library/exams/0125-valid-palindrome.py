# Signature: (string) -> bool
"""A model-written exam for problem 125."""

from string import ascii_letters, ascii_lowercase, digits

PRINTABLE = "".join(map(chr, range(32, 127)))
KEPT = ascii_letters + digits
SKIPPED = [each for each in PRINTABLE if each not in KEPT]


def reference(s):
    kept = [each.lower() for each in s if each in KEPT]
    return all(kept[at] == kept[-1 - at] for at in range(len(kept)))


def fast(s):
    kept = s.lower().translate(dict.fromkeys(map(ord, SKIPPED)))
    return kept == kept[::-1]


def valid(s):
    return spelled(s, 1, 2 * 10**5, PRINTABLE)


def generate(rng, kind):
    length = size(rng, kind, 1, 200, 2 * 10**5)
    noise = rng.choice([0, length // 3, length // 3, rng.randint(0, length)])
    count, letters = length - noise, rng.choice(["az", "0p9y", KEPT])
    half = word(rng, letters, (count + 1) // 2)
    kept = list(half.upper() + half[: count // 2][::-1].lower())
    if kept and rng.random() < 0.5:
        # A digit and the letter 32 places after it are alike to careless case folding.
        at = rng.choice([rng.randrange(count), count // 2 - 1])
        kept[at], kept[-1 - at] = rng.choice(["0P", "Y9", "12", "ab", word(rng, KEPT, 2)])
    text, gaps = rng.choices(SKIPPED, k=length), sorted(rng.sample(range(length), count))
    for at, each in zip(gaps, kept):
        text[at] = each
    return ["".join(text)]


def spelled(text, shortest, longest, letters=ascii_lowercase):
    return shortest <= len(text) <= longest and set(text) <= set(letters)


def size(rng, kind, least, medium, most):
    if kind == "max":
        return most
    return rng.randint(medium // 4, medium) if kind == "medium" else rng.randint(least, 9)


def word(rng, letters, length):
    return "".join(rng.choices(letters, k=length))
