# Signature: (string, i32) -> i32
"""A model-written exam for problem 424."""

from string import ascii_lowercase, ascii_uppercase


def reference(s, k):
    best = 0
    for start in range(len(s)):
        counts = dict.fromkeys(s, 0)
        for length, letter in enumerate(s[start:], 1):
            counts[letter] += 1
            if length - max(counts.values()) <= k:
                best = max(best, length)
    return best


def fast(s, k):
    counts, most, start = dict.fromkeys(ascii_uppercase, 0), 0, 0
    for end, letter in enumerate(s, 1):
        counts[letter] += 1
        most = max(most, counts[letter])
        if end - start - most > k:
            counts[s[start]] -= 1
            start += 1
    return len(s) - start


def valid(s, k):
    return spelled(s, 1, 10**5, ascii_uppercase) and 0 <= k <= len(s)


def generate(rng, kind):
    s = word(rng, alphabet(rng, kind), size(rng, kind, 1, 60, 10**5)).upper()
    return [s, rng.choice([0, 1, len(s) // 4, len(s) // 3, rng.randint(0, len(s)), len(s)])]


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
