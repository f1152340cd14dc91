# Model-written. It follows prelude.py.
# ruff: noqa
def reference(edges, node1, node2):
    def distances(node):
        found = {}
        while node != -1 and node not in found:
            found[node] = len(found)
            node = edges[node]
        return found

    one, other = distances(node1), distances(node2)
    return min(
        one.keys() & other.keys(), key=lambda node: (max(one[node], other[node]), node), default=-1
    )


fast = reference


def valid(edges, node1, node2):
    n = len(edges)
    return (
        within(edges, 2, 10**5, -1, n - 1)
        and all(i != to for i, to in enumerate(edges))
        and 0 <= node1 < n
        and 0 <= node2 < n
    )


def generate(rng, kind):
    n = size(rng, kind, 2, 500, 10**5)
    edges = (
        [*range(1, n), rng.randint(-1, n - 2)]
        if rng.random() < 0.3
        else rng.choices(range(-1, n), k=n)
    )
    return [
        [-1 if i == to else to for i, to in enumerate(edges)],
        rng.randrange(n),
        rng.randrange(n),
    ]
