# Signature: MedianFinder()
# Signature: addNum(i32)
# Signature: findMedian() -> f64
"""A model-written exam for problem 295."""

from heapq import heappush, heappushpop


def reference(calls, arguments):
    seen, results = [], [None]
    for call, given in zip(calls[1:], arguments[1:]):
        if call == "addNum":
            results.append(seen.append(given[0]))
        else:
            ranked = sorted(seen)
            results.append((ranked[(len(seen) - 1) // 2] + ranked[len(seen) // 2]) / 2)
    return results


def fast(calls, arguments):
    lower, upper, results = [], [], [None]
    for call, given in zip(calls[1:], arguments[1:]):
        is_even = len(lower) == len(upper)
        if call == "findMedian":
            results.append((upper[0] - lower[0]) / 2 if is_even else float(upper[0]))
        elif is_even:
            results.append(heappush(upper, -heappushpop(lower, -given[0])))
        else:
            results.append(heappush(lower, -heappushpop(upper, given[0])))
    return results


def valid(calls, arguments):
    counts = {"addNum": 1, "findMedian": 0}
    return (
        len(calls) == len(arguments) <= 5 * 10**4 + 1
        and (calls[:2], arguments[:1]) == (["MedianFinder", "addNum"], [[]])
        and all(
            len(given) == counts.get(call) and all(abs(num) <= 10**5 for num in given)
            for call, given in zip(calls[1:], arguments[1:])
        )
    )


def generate(rng, kind):
    count = size(rng, kind, 2, 200, 5 * 10**4)
    calls = [
        "addNum",
        *rng.choices(["addNum", "findMedian"], [rng.choice([1, 2]), 1], k=count - 2),
        "findMedian",
    ]
    values = numbers(rng, kind, count, -(10**5), 10**5)
    arguments = [[value] if call == "addNum" else [] for call, value in zip(calls, values)]
    return [["MedianFinder", *calls], [[], *arguments]]


def size(rng, kind, least, medium, most):
    if kind == "max":
        return most
    return rng.randint(medium // 4, medium) if kind == "medium" else rng.randint(least, 9)


def numbers(rng, kind, count, low, high):
    if kind == "tiny":
        return rng.choices(range(max(low, -4), min(high, rng.choice([2, 5, 9])) + 1), k=count)
    few = [low, low + 1, high - 1, high, rng.randint(low, high)]
    values = rng.choices(rng.choice([few, range(low, high + 1), range(low, high + 1)]), k=count)
    order = rng.randrange(5)
    return sorted(values, reverse=order == 1) if order < 2 else values
