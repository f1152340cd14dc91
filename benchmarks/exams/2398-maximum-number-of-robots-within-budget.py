# Model-written. It follows prelude.py.
# ruff: noqa
def reference(times, costs, budget):
    n = len(times)
    return max(
        (
            j - i
            for i in range(n)
            for j in range(i + 1, n + 1)
            if max(times[i:j]) + (j - i) * sum(costs[i:j]) <= budget
        ),
        default=0,
    )


def fast(times, costs, budget):
    highs, start, total = collections.deque(), 0, 0
    for i, time in enumerate(times):
        while highs and times[highs[-1]] <= time:
            highs.pop()
        highs.append(i)
        total += costs[i]
        if times[highs[0]] + (i - start + 1) * total > budget:
            if highs[0] == start:
                highs.popleft()
            total, start = total - costs[start], start + 1
    return len(times) - start


def valid(times, costs, budget):
    return (
        len(times) == len(costs)
        and all(within(v, 1, 5 * 10**4, 1, 10**5) for v in (times, costs))
        and 1 <= budget <= 10**15
    )


def generate(rng, kind):
    n = size(rng, kind, 1, 80, 5 * 10**4)
    times, costs = (numbers(rng, kind, n, 1, 10**5) for _ in "tc")
    k = rng.randint(1, n)
    near = max(times[:k]) + k * sum(costs[:k]) - rng.randrange(2)
    return [times, costs, rng.choice([near, near, number(rng, kind, 1, 10**15)])]
