def reference(head):
    return [sum(head[first : first + 2]) for first in range(0, len(head), 2)]


def valid(head):
    return len(head) <= 2000 and all(0 <= load <= 10**6 for load in head)


def generate(rng, kind):
    length = {"medium": rng.randint(20, 60), "max": 2000}.get(kind, rng.randint(0, 6))
    loads = range(4) if kind == "tiny" else [0, 10**6, rng.randint(0, 10**6)]
    return [rng.choices(loads, k=length)]
