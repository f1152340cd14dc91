# Signature: (i32, i32[][]) -> bool
"""A model-written exam for problem 207."""


def reference(num_courses, prerequisites):
    left = set(range(num_courses))
    while (blocked := {later for later, first in prerequisites if first in left}) != left:
        left = blocked
    return not left


def fast(num_courses, prerequisites):
    waits, opens = [0] * num_courses, [[] for _ in range(num_courses)]
    for later, first in prerequisites:
        waits[later] += 1
        opens[first].append(later)
    done = [course for course in range(num_courses) if not waits[course]]
    for course in done:
        for later in opens[course]:
            waits[later] -= 1
            if not waits[later]:
                done.append(later)
    return len(done) == num_courses


def valid(num_courses, prerequisites):
    return (
        1 <= num_courses <= 2000
        and len(set(map(tuple, prerequisites))) == len(prerequisites) <= 5000
        and all(within(pair, 2, 2, 0, num_courses - 1) for pair in prerequisites)
    )


def generate(rng, kind):
    count = size(rng, kind, 1, 50, 2000)
    wanted = 5000 if kind == "max" else rng.randint(0, 2 * count)
    if rng.random() < 0.4:  # A ladder, which has exponentially many paths.
        pairs = [(at + step, at) for step in (1, 2, 3) for at in range(count - step)][:wanted]
    else:
        ends = (rng.choices(range(count), k=2) for _ in range(wanted))
        pairs = sorted({(max(each), min(each)) for each in ends if each[0] != each[1]})
    if rng.random() < 0.6:  # One pair against the order, or from a course to itself.
        pairs = [*pairs[:4999], tuple(sorted(rng.choices(range(count), k=2)))]
    name = list(range(count))[:: rng.choice([1, -1])]
    if rng.random() < 0.6:
        rng.shuffle(name)
        rng.shuffle(pairs)
    return [count, [[name[later], name[first]] for later, first in pairs]]


def within(values, fewest, most, low, high):
    return (
        fewest <= len(values) <= most
        and low <= min(values, default=low)
        and max(values, default=high) <= high
    )


def size(rng, kind, least, medium, most):
    if kind == "max":
        return most
    return rng.randint(medium // 4, medium) if kind == "medium" else rng.randint(least, 9)
