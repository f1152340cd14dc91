# Model-written. It follows ../prelude.py.
# ruff: noqa
def reference(a, b, k):
    return sorted(([u, v] for u in a for v in b), key=sum)[:k]


def fast(a, b, k):
    heap, found = [(u + b[0], i, 0) for i, u in enumerate(a[:k])], []
    while heap and len(found) < k:
        _, i, j = heapq.heappop(heap)
        found.append([a[i], b[j]])
        if j + 1 < len(b):
            heapq.heappush(heap, (a[i] + b[j + 1], i, j + 1))
    return found


def check(args, got):
    a, b = map(collections.Counter, args[:2])
    pairs = collections.Counter(map(tuple, got))
    if any(len(p) != 2 or n > a[p[0]] * b[p[1]] for p, n in pairs.items()):
        return False
    return sorted(map(sum, got)) == list(map(sum, fast(*args)))


def valid(a, b, k):
    return (
        all(within(v, 1, 10**5, -(10**9), 10**9) and v == sorted(v) for v in (a, b))
        and 1 <= k <= 10**4
    )


def generate(rng, kind):
    low = -3 if kind == "tiny" else -(10**9)
    return [
        *(sorted(numbers(rng, kind, size(rng, kind, 1, 60, 10**5), low, 10**9)) for _ in "ab"),
        number(rng, kind, 1, 10**4),
    ]
