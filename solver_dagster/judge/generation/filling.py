"""Filling an input's lists with values, by a recipe and within what is left of the ranges."""

from itertools import accumulate, pairwise
from math import ceil, floor, inf
from random import Random
from typing import Any

from solver_dagster.judge.generation import patterns
from solver_dagster.judge.generation.recipes import MOST_ELEMENTS, NEAR_MISS, Recipe
from solver_dagster.judge.generation.space import InputSpace
from solver_dagster.problems.quantities import Arguments, Quantity, element_type
from solver_dagster.problems.relations import Ranges

REUSES = ("tiled", "stretched", "padded")
_SOURCES = (
    *patterns.WINDOWS,
    "any",
    "any",
    "low",
    "pool",
    "pool",
    "spliced",
    "parents",
    "counting",
    *REUSES,
)


class DeadEnd(Exception):
    """The choices so far allow no input."""


class Filler:
    def __init__(self, space: InputSpace, ranges: Ranges, recipe: Recipe) -> None:
        self.space, self.ranges, self.recipe = space, ranges, recipe
        # Choices come from one generator and values from another, so that size changes no choice.
        self.choose = Random(recipe.seed)
        self.rng = Random(self.choose.random())
        self.base = self.choose.choice(space.known[: self.choose.choice((3, len(space.known)))])
        self.follows_base = set(recipe.sources) <= set(REUSES) and (
            bool(recipe.sources) or self.choose.random() < 0.25
        )
        self.reuse = self.choose.choice(REUSES)
        self.transform = self.choose.choice(("scaled", "shifted", "changed", "kept"))

    def _range(self, quantity: Quantity) -> tuple[int, int]:
        low, high = self.ranges[quantity]
        of_all = quantity._replace(path=(None,) * len(quantity.path))
        if of_all in self.space.bounds.ranges:  # A column is bound by what is said of whole rows.
            least, most = self.ranges[of_all]
            low, high = max(low, least), min(high, most)
        if low > high:
            raise DeadEnd
        return ceil(low), max(floor(high), ceil(low))

    def _modest(self, quantity: Quantity) -> tuple[int, int]:
        """Its range within the recipe's magnitude."""
        (low, high), magnitude = self._range(quantity), self.recipe.magnitude
        centre = min(max(0, low), high)
        return int(max(low, centre - magnitude)), int(min(high, centre + magnitude))

    def _traits(self, element: Quantity) -> set[str]:
        return set() if self.recipe.careless else self.space.traits.get(element, set())

    def _source(self, place: Quantity) -> str:
        chosen = self.choose.choice(_SOURCES)
        if sources := self.recipe.sources:
            turn = list(self.space.layout.types).index(place.name)
            return sources[min(turn, len(sources) - 1)]
        return self.reuse if self.follows_base else chosen

    def _exactly(self, count: int, values: list[Any]) -> list[Any]:
        if len(values) < count:
            raise DeadEnd
        return values

    def _elements(self, element: Quantity, count: int) -> list[Any]:
        """So many for one list, with the traits that it must have. Fewer if they run out."""
        source, traits, rng = self._source(element), self._traits(element), self.rng
        order = self.choose.choice(patterns.ORDERS)
        order = self.recipe.order or order
        known = self.space.layout.values(element, self.base)
        is_whole = element in self.space.numbers and self.space.types[element].kind != "f64"
        if "prime" in traits:
            values = patterns.primes(rng, source, *self._range(element), count)
        elif source == "counting" and is_whole:
            values = patterns.counting(
                rng, *self._range(element), count, exactly="distinct" in traits
            )
            values = patterns.ordered(rng, order, values)
        elif is_whole and "distinct" in traits and not (source in REUSES and count <= len(known)):
            low, high = self._modest(element)
            high = min(max(high, low + count), self._range(element)[1])
            values = patterns.distinct_numbers(rng, source, low, high, count)
            values = patterns.ordered(rng, order, values)
        elif source in REUSES and known and (count <= len(known) or "distinct" not in traits):
            values = self._reused(source, self._transformed(element, known), count)
        elif source == "spliced" and known:
            values = self._spliced(element, count)
        elif source == "parents" and is_whole and count <= self._range(element)[1] + 2:
            low = self._range(element)[0]
            pairing = self.choose.choice(patterns.PAIRINGS[:3])
            values = [low, *patterns.parents(rng, pairing, max(low, 0), count)][:count]
        elif "distinct" in traits or "forest" in traits:
            made = self._fresh(element, source if "forest" in traits else "any", count)
            values = list({repr(each): each for each in made}.values())
            values = patterns.ordered(rng, order, values)
        else:
            values = patterns.arranged(
                rng, order, lambda n: self._exactly(1, self._fresh(element, source, n)), count
            )
        if traits & {"rising", "falling"}:
            values.sort(reverse="rising" not in traits)
        return values

    def _reused(self, source: str, known: list[Any], count: int) -> list[Any]:
        if source == "padded":
            return patterns.padded(self.rng, known, count)
        return (patterns.stretched if source == "stretched" else patterns.tiled)(known, count)

    def _spliced(self, element: Quantity, count: int) -> list[Any]:
        """Pieces of known inputs, which keep the words and tokens of a text."""
        values: list[Any] = []
        while len(values) < min(count, 5000):
            known = self.space.layout.values(
                element, self.rng.choice([self.base, *self.space.known])
            )
            start = self.rng.choice((0, self.rng.randint(0, len(known))))
            values += known[start : start + self.rng.randint(1, 12)]
        return patterns.tiled(values, count)

    def _transformed(self, place: Quantity, known: list[Any]) -> list[Any]:
        """Moved to the top of the range with their ratios or their differences kept."""
        if self.transform == "changed" and place.path:
            at = self.rng.randrange(len(known))
            return [*known[:at], *self._fresh(place, "pool", 1), *known[at + 1 :]]
        if place not in self.space.numbers or self.space.types[place].kind == "f64":
            return known
        peers = [each for each in self.space.numbers if self.space.stated(each)[1] > 1000]
        if place not in peers or self.transform not in ("scaled", "shifted"):
            return known
        low, high = self._modest(place)
        extents = self.space.layout.extents(peers, self.base).values()
        most = max(int(max(-least, greatest, 1)) for least, greatest in extents)
        factor, shift = (
            (max(high // most, 1), 0) if self.transform == "scaled" else (1, high - most)
        )
        return [min(max(value * factor + shift, low), high) for value in known]

    def _fresh(self, place: Quantity, source: str, count: int) -> list[Any]:
        """So many values of any type, in no particular order."""
        found, pool = self.space.types[place], self.space.pool(place)
        is_letter = found.kind in ("char", "bool")
        if source == "pool" and pool and place.path:
            return self.rng.choices(self.rng.sample(pool, min(len(pool), 2 + count // 3)), k=count)
        if is_letter:
            letters = pool if found.kind == "char" else [False, True]
            self._exactly(1, letters)
            chosen = patterns.numbers(self.rng, source, 0, len(letters) - 1, count)
            return [letters[at] for at in chosen]
        if found.kind == "f64":
            return self._floats(place, source, count)
        if not element_type(found):
            low, high = self._modest(place)
            total = self.ranges.get(place._replace(measure="sum"), (0, inf))[1]
            high = int(max(low, min(high, total / max(count, 1))))
            return patterns.numbers(self.rng, source, low, high, count)
        return (
            self._records(place, count) if place in self.space.widths else self._lists(place, count)
        )

    def _floats(self, place: Quantity, source: str, count: int) -> list[float]:
        """With no more decimals than the known ones have."""
        pool = self._exactly(1, self.space.pool(place))
        if source in (*REUSES, "pool", "spliced"):
            return self.rng.choices(pool, k=count)
        scale = 10 ** min(max(len(repr(float(each)).partition(".")[2]) for each in pool), 5)
        low, high = self._modest(place)
        inside = low * scale + 1, max(high * scale - 1, low * scale + 1)
        return [each / scale for each in patterns.numbers(self.rng, source, *inside, count)]

    def _lists(self, place: Quantity, count: int) -> list[Any]:
        kind, element = self.space.types[place].kind, place.element()
        low, high = self._range(place.length)
        total = self.ranges.get(place._replace(measure="total length"), (0, MOST_ELEMENTS))[1]
        room = min(int(total), max(6 * self.recipe.size, 4 * count)) // max(count, 1)
        high = max(low, min(high, room, self.recipe.size))
        window = "highest" if self.recipe.fill and self.choose.random() < 0.7 else "any"
        is_near_miss = self.recipe.order == NEAR_MISS
        lengths = patterns.numbers(
            self.rng, "highest" if is_near_miss else window, low, high, count
        )
        traits = self._traits(element)
        if traits & {"distinct", "rising", "falling"}:
            rows = [self._elements(element, length) for length in lengths]
        elif is_near_miss and lengths and not element_type(self.space.types[element]):
            rows = self._near_misses(element, high, count)
        else:
            flat = self._elements(element, sum(lengths))
            rows = [flat[start:end] for start, end in pairwise([0, *accumulate(lengths)])]
        if "no leading zero" in traits:
            for row in (row for row in rows if row[1:] and row[0] in (0, "0")):
                row[0] = 1 if row[0] == 0 else "1"
        if kind == "tree":
            shape, searchable = self.choose.choice(patterns.TREE_SHAPES), "search tree" in traits
            return [patterns.tree(self.rng, shape, row, searchable=searchable) for row in rows]
        return list(map("".join, rows)) if kind == "string" else rows

    def _near_misses(self, element: Quantity, length: int, count: int) -> list[list[Any]]:
        """Rows of the least value, with ends that are just long enough to tell them apart."""
        end = min(length, 1 if count == 1 else count.bit_length() // 3 + 1)
        start = self._fresh(element, "lowest", 1) * (length - end)
        is_last = element.name == self.space.lengths[-1].name
        source = "any" if count > 1 else "highest" if is_last else self._source(element)
        ends = self._fresh(element, source, end * count)
        return [start + ends[at * end : (at + 1) * end] for at in range(count)]

    def _records(self, row: Quantity, count: int) -> list[list[Any]]:
        traits, places = self._traits(row), list(map(row.element, range(self.space.widths[row])))
        pairing = self.choose.choice((*patterns.PAIRINGS, *[""] * 6))
        if "forest" in traits and pairing not in patterns.PAIRINGS[:3]:
            pairing = self.choose.choice(patterns.PAIRINGS[:3])
        pairing = "disjoint" if "disjoint" in traits else pairing
        columns = []
        if pairing and places[1:] and places[0] in self.space.numbers:
            (low, _), (_, high) = self._range(places[0]), self._range(places[1])
            if pairing in patterns.PAIRINGS[3:]:
                high = min(high, max(self._modest(places[1])[1], low + 2 * count))
            columns = patterns.pairs(self.rng, pairing, low, max(low, high), count)
        for place in places[len(columns) :]:
            is_varied = "distinct" in traits and not self._traits(place)
            made = self._fresh(place, "any", count) if is_varied else self._elements(place, count)
            columns.append(made)
        if "pairs in order" in traits:
            columns[:2] = _in_order(*columns[:2])
        if "pairs differ" in traits:
            columns[:2] = _apart(columns[0], columns[1], self._range(places[1])[1])
        return list(map(list, zip(*columns, strict=False)))

    def _order_pairs(self, named: Arguments) -> None:
        """`starts[i] <= ends[i]`, or `left < right` in each call."""
        for smaller, larger, gap in self.space.paired_lists:
            one, other = named[smaller.name], named[larger.name]
            if len(one) == len(other):
                one, other = _in_order(one, other)
                apart = _apart(one, other, self._range(larger)[1]) if gap else (one, other)
                named[smaller.name], named[larger.name] = apart


def _in_order(ones: list[int], others: list[int]) -> list[list[int]]:
    return [list(map(min, ones, others)), list(map(max, ones, others))]


def _apart(ones: list[int], others: list[int], high: int) -> list[list[int]]:
    pairs = list(zip(ones, others, strict=False))
    return [[a - (a == b >= high) for a, b in pairs], [b + (a == b < high) for a, b in pairs]]
