"""Ways to fill a list: where its values come from, and the order in which they stand."""

from array import array
from collections.abc import Callable, Sequence
from itertools import chain, combinations, cycle, islice, repeat
from math import isqrt
from random import Random
from typing import Any

from solver_dagster.judge.generation.traits import in_order, is_prime

Draw = Callable[[int], list[Any]]
"""Gives so many values."""

WINDOWS = ("any", "low", "high", "ends", "near zero", "narrow", "every magnitude", "special")
ORDERS = (
    *("equal", "rising", "falling", "alternating", "mountain", "runs", "spike", "nearly rising"),
    *["random"] * 6,
)
TREE_SHAPES = ("random", "left chain", "right chain", "zigzag", "complete")
PAIRINGS = ("chain", "star", "tree", "widest", "disjoint", "dense", "dense")
_MANY = 1000


def numbers(rng: Random, window: str, low: int, high: int, count: int) -> list[int]:
    """From one part of the range."""
    few = 1 + rng.randrange(4) if high - low < 1000 else rng.choice((1, 3, 3, 30))
    match window:
        case "lowest" | "highest":
            return [low if window == "lowest" else high] * count
        case "ends":
            return rng.choices((low, high), k=count)
        case "special" | "every magnitude":
            one = _special if window == "special" else _of_any_magnitude
            return rng.choices([one(rng, low, high) for _ in range(min(count, 40))], k=count)
        case "low":
            high = min(high, low + few)
        case "high":
            low = max(low, high - few)
        case "near zero" | "narrow":
            middle = _of_any_magnitude(rng, low, high) if window == "narrow" else 0
            middle = min(max(middle, low), high)
            low, high = max(low, middle - few), min(high, middle + few)
    width, draw = high - low + 1, rng.random
    if width > 2**52:
        return [rng.randint(low, high) for _ in range(count)]
    if count > _MANY and width < 2**32:  # One draw for them all is much quicker.
        return [low + each % width for each in array("Q", rng.randbytes(8 * count))]
    return [low + int(draw() * width) for _ in repeat(None, count)]


def distinct_numbers(rng: Random, window: str, low: int, high: int, count: int) -> list[int]:
    """Fewer, if the range has no more."""
    count = min(count, high - low + 1)
    room = count if window.endswith("est") else count + count // 2
    if window in ("low", "lowest", "near zero"):
        high = min(high, low + room - 1)
    elif window in ("high", "highest", "narrow"):
        low = max(low, high - room + 1)
    found = rng.sample(range(low, min(high + 1, low + 2**62)), count)
    if window == "ends" and count > 1:
        found = [*{low: 0, high: 0, **dict.fromkeys(found)}][:count]
    return found


def counting(rng: Random, low: int, high: int, count: int, *, exactly: bool) -> list[int]:
    """Shuffled numbers in a row. Unless `exactly`, one may stand in for another."""
    first = min(max(low, 0), high)
    values = [min(value, high) for value in range(first, first + count)]
    rng.shuffle(values)
    if values[1:] and not exactly and rng.random() < 0.7:
        values[0] = values[1]
    return values


def primes(rng: Random, window: str, low: int, high: int, count: int) -> list[int]:
    high = min(high, low + 5000)
    found = list(filter(is_prime, range(low, high + 1)))
    return found[:count] if window.startswith("low") else rng.sample(found, min(count, len(found)))


def _of_any_magnitude(rng: Random, low: int, high: int) -> int:
    size = int((max(abs(low), abs(high)) + 1) ** rng.random())
    return min(max(-size if low < 0 and rng.random() < 0.5 else size, low), high)


def _special(rng: Random, low: int, high: int) -> int:
    """Beside an end of the range, a power or a square."""
    near = _of_any_magnitude(rng, low, high)
    size = abs(near)
    round_numbers = (1 << size.bit_length(), 10 ** len(str(size)), isqrt(size) ** 2)
    chosen = rng.choice((low, high, 0, isqrt(abs(high)) ** 2, *round_numbers))
    return min(max((-chosen if near < 0 else chosen) + rng.choice((-1, 0, 0, 1)), low), high)


def arranged(rng: Random, order: str, draw: Draw, count: int) -> list[Any]:
    """Only as many values are drawn as the order needs."""
    if not count:
        return []
    match order:
        case "equal":
            return draw(1) * count
        case "alternating":
            values = draw(8)
            return tiled([min(values), max(values)], count)
        case "runs":
            return stretched(draw(rng.randint(2, 7)), count)
        case "spike":
            usual, odd = rng.sample([min(values := draw(8)), max(values)], 2)
            values = [usual] * count
            values[rng.choice((0, -1, -1, rng.randrange(count)))] = odd
            return values
    return ordered(rng, order, draw(count))


def ordered(rng: Random, order: str, values: list[Any]) -> list[Any]:
    """The same values. An order that would need others leaves them as they are."""
    if order not in ("rising", "falling", "mountain", "nearly rising") or not values:
        return values
    values = sorted(values, reverse=order == "falling")
    if order == "mountain":
        return values[::2] + values[1::2][::-1]
    for _ in range(rng.randint(1, 2) if order == "nearly rising" else 0):
        one = rng.randrange(len(values))
        other = max(0, one - rng.choice((1, 1, 2, one)))
        values[one], values[other] = values[other], values[one]
    return values


def tiled(values: Sequence[Any], count: int) -> list[Any]:
    return list(islice(cycle(values), count))


def stretched(values: Sequence[Any], count: int) -> list[Any]:
    """Each value in a run of its own."""
    ends = [count * at // len(values) for at in range(len(values) + 1)]
    runs = (repeat(value, ends[at + 1] - ends[at]) for at, value in enumerate(values))
    return list(chain.from_iterable(runs)) if count >= len(values) else list(values[:count])


def padded(rng: Random, values: Sequence[Any], count: int) -> list[Any]:
    """With one of them, or all that equal it, repeated until there are enough."""
    at = rng.choice((0, len(values) - 1, rng.randrange(len(values))))
    places = [at] if rng.random() < 0.5 else [i for i, v in enumerate(values) if v == values[at]]
    share, rest = divmod(max(count - len(values), 0), len(places))
    extra = dict.fromkeys(places, share) | {at: share + rest}
    runs = (repeat(value, 1 + extra.get(place, 0)) for place, value in enumerate(values))
    return list(islice(chain.from_iterable(runs), count))


def pairs(rng: Random, pairing: str, low: int, high: int, count: int) -> list[list[int]]:
    """Two columns: the edges of a tree or of a dense graph, or intervals."""
    if pairing == "widest":
        slack = (high - low) // 20
        windows = ((low, low + slack), (high - slack, high))
        return [numbers(rng, "any", *window, count) for window in windows]
    if pairing == "dense":
        edges = list(combinations(range(low, min(high, low + isqrt(2 * count) + 1) + 1), 2))
        edges = rng.sample(edges, min(count, len(edges)))
        return [[edge[end] for edge in edges] for end in (0, 1)]
    if pairing == "disjoint":
        ends = sorted(distinct_numbers(rng, "any", low, high, 2 * count))
        return [ends[::2], ends[1::2]]
    return [parents(rng, pairing, low, count), list(range(low + 1, min(low + count, high) + 1))]


def parents(rng: Random, pairing: str, root: int, count: int) -> list[int]:
    """Of the nodes that follow the root."""
    if pairing == "tree":
        return [root + int(rng.random() * (node + 1)) for node in range(count)]
    return [root] * count if pairing == "star" else list(range(root, root + count))


def tree(rng: Random, shape: str, values: list[int], *, searchable: bool) -> list[int | None]:
    """In level order."""
    children: list[list[int | None]] = []
    made, both = 1, rng.choice((0.2, 0.5))
    while len(children) < len(values):
        side = {"left chain": 0, "right chain": 1, "zigzag": made % 2}.get(shape)
        wanted = [side == 0, side == 1] if side is not None else [True, True]
        if shape == "random":
            wanted = [rng.random() < both + 0.3, rng.random() < both + 0.3]
            wanted[rng.randrange(2)] |= len(children) + 1 == made
        children.append([None, None])
        for place in (0, 1):
            if wanted[place] and made < len(values):
                children[-1][place], made = made, made + 1
    if searchable:
        by_node = dict(zip(in_order(children), sorted(values), strict=True))
        values = [by_node[node] for node in range(len(values))]
    return level_order(children, values)


def level_order(
    children: Sequence[Sequence[int | None]], values: Sequence[int], root: int = 0
) -> list[int | None]:
    places: list[int | None] = [root] if values else []
    for node in places:
        places += children[node] if node is not None else ()
    while places and places[-1] is None:
        places.pop()
    return [None if node is None else values[node] for node in places]
