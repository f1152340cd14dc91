# Signature: (string) -> i32
"""A model-written exam for problem 32."""

from itertools import pairwise

SIZES = {"tiny": (0, 9), "wide": (8, 20), "medium": (30, 150), "max": (3000, 6000)}


def reference(s):
    best = 0
    for start in range(len(s)):
        depth = 0
        for end in range(start, len(s)):
            depth += 1 if s[end] == "(" else -1
            if depth < 0:
                break
            if depth == 0:
                best = max(best, end - start + 1)
    return best


def fast(s):
    unmatched = []
    for i, c in enumerate(s):
        if c == ")" and unmatched and s[unmatched[-1]] == "(":
            unmatched.pop()
        else:
            unmatched.append(i)
    return max(b - a - 1 for a, b in pairwise([-1, *unmatched, len(s)]))


def valid(s):
    return len(s) <= 3 * 10**4 and set(s) <= set("()")


def generate(rng, kind):
    # LeetCode accepts quadratic solutions in compiled languages, so one input has the full size.
    if kind == "max" and rng.random() < 0.5:
        return ["(" * 15001 + ")" * 14999]
    n = rng.randint(*SIZES[kind])
    pieces = rng.choice(["()", "()", "(()", "())", ["()", "(())", "(", ")"]])
    mixed = "".join(rng.choices(pieces, k=n))
    return [rng.choice([mixed] * 4 + ["(" * (n // 2) + ")" * n, "()" * n, "(" * n])[:n]]
