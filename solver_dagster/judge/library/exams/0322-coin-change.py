# Signature: (i32[], i32) -> i32
"""A model-written exam for problem 322."""

from functools import reduce
from operator import or_


def reference(coins, amount):
    fewest = {0: 0}
    for total in range(1, amount + 1):
        if counts := [fewest[total - coin] for coin in coins if total - coin in fewest]:
            fewest[total] = min(counts) + 1
    return fewest.get(amount, -1)


def fast(coins, amount):
    """Bit i of `owed` is set if i can be left to pay."""
    owed, count = 1 << amount, 0
    while owed and not owed & 1:
        owed, count = reduce(or_, [owed >> coin for coin in coins]), count + 1
    return count if owed else -1


def valid(coins, amount):
    return (
        within(coins, 1, 12, 1, 2**31 - 1)
        and len(set(coins)) == len(coins)
        and 0 <= amount <= 10**4
    )


def generate(rng, kind):
    if kind == "tiny":
        return [rng.sample(range(1, 12), rng.randint(1, 4)), rng.randint(0, 30)]
    amount = (
        10**4 - rng.randrange(2)
        if kind == "max"
        else rng.randint(0, 1000 if kind == "medium" else 150)
    )
    step = rng.choice([1, 1, 2])
    span = range(step, rng.choice([30, amount // 10 + 30, amount + 30]), step)
    coins = rng.sample(span, 12 if kind == "max" else rng.randint(1, 12 if kind == "medium" else 5))
    if rng.random() < 0.3:
        coins[rng.randrange(len(coins))] = rng.choice([2**31 - 1, rng.randint(10**5, 2**31 - 1)])
    return [coins, amount]


def within(values, fewest, most, low, high):
    return (
        fewest <= len(values) <= most
        and low <= min(values, default=low)
        and max(values, default=high) <= high
    )
