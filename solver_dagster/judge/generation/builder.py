"""Building one input: first its lengths, then its single numbers, then its elements."""

from collections import Counter
from math import inf, isqrt
from typing import Any

from solver_dagster.judge.generation import patterns
from solver_dagster.judge.generation.filling import REUSES, DeadEnd, Filler
from solver_dagster.judge.generation.recipes import MOST_ELEMENTS, NEAR_MISS, Recipe
from solver_dagster.judge.generation.space import InputSpace
from solver_dagster.problems.quantities import CALLS, Arguments, Quantity
from solver_dagster.problems.relations import Operation, Ranges, narrow


def build(space: InputSpace, ranges: Ranges, recipe: Recipe) -> Arguments | None:
    """None if its choices left no way on. The input may still be invalid."""
    try:
        return _Builder(space, ranges | recipe.forced, recipe).build()
    except DeadEnd:
        return None


class _Builder(Filler):
    def build(self) -> Arguments:
        space = self.space
        if self.recipe.forced:
            narrow(space.relations, self.ranges)
        lengths = [each for each in space.lengths if not each.path or self._is_shared(each)]
        self.choose.shuffle(lengths)
        for length in lengths:
            self._fix(length, self._length(length))
        singles = [place for place in space.numbers if not place.path]
        self.choose.shuffle(singles)
        named: Arguments = {place.name: self._single(place) for place in singles}
        if CALLS in space.layout.types:
            named[CALLS] = self._calls()
        for name in space.layout.types:
            if name not in named:
                named[name] = self._argument(Quantity(name), named)
        if not self.recipe.careless:
            self._order_pairs(named)
        if not self.recipe.sources and self.choose.random() < 0.3:
            self._derive_a_number(named)
        return named

    def _fix(self, quantity: Quantity, value: int) -> int:
        low, high = self._range(quantity)
        value = min(max(value, low), high)
        if (step := self.space.steps.get(quantity)) and not self.recipe.careless:
            value -= (value - int(self.space.seen[quantity][0])) % step
            value += step * (value < low)
        self.ranges[quantity] = value, value
        narrow(self.space.relations, self.ranges)
        return value

    def _is_shared(self, length: Quantity) -> bool:
        """Whether all rows have the same one."""
        return "rectangular" in self.space.traits.get(Quantity(length.name, length.path), ())

    def _length(self, length: Quantity) -> int:
        space, size, place = self.space, self.recipe.size, Quantity(length.name, length.path)
        low, high = self._range(length)
        inner = Quantity(length.name, (None,))
        is_nested = inner.length in space.lengths and inner not in space.widths
        in_product = any(
            isinstance(each.smaller, Operation) and length in each.smaller[1:]
            for each in space.relations
            if isinstance(each.smaller, Operation) and each.smaller.operator == "*"
        )
        share, is_square = self.choose.random(), self.choose.random() < 0.7
        if in_product and is_square and size > isqrt(high) and self._is_open(length.name):
            high = isqrt(high)
        elif is_nested and size < MOST_ELEMENTS:
            size = min(size, isqrt(3 * size)) if is_square or place.path else size
        if is_nested:
            other = Quantity(length.name).length if place.path else inner.length
            size = min(size, MOST_ELEMENTS // max(int(self.ranges.get(other, (1, 1))[0]), 1))
        if "distinct" in self._traits(place.element()) and place.element() in space.numbers:
            least, most = self._range(place.element())
            high = min(high, most - least + 1)
        high = max(low, min(high, size))
        if self.recipe.order == NEAR_MISS and not place.path:
            return max(low, self._length_for_near_misses(place, high))
        if self.follows_base and (known := space.layout.values(length, self.base)):
            longest = max(len(v) for v in self.base.values() if isinstance(v, list | str))
            if not self.recipe.fill:
                return int(known[0] * max(1, size // max(longest, 1)))
        if self.recipe.fill:
            return high
        least = max(low, high // 2) if high > 12 else low
        return least + int(share * (high - least + 1))

    def _length_for_near_misses(self, place: Quantity, high: int) -> int:
        """Rows that share a limit on their total length are few enough to be long."""
        rows = place.element()
        if rows.length not in self.space.lengths or rows in self.space.widths:
            firsts = (each.name for each in self.space.lengths)
            return high if place.name == next(firsts) else high // 2
        total = int(self.ranges.get(rows._replace(measure="total length"), (0, MOST_ELEMENTS))[1])
        return min(high, total // max(min(self._range(rows.length)[1], isqrt(total)), 1))

    def _is_open(self, name: str) -> bool:
        """Whether neither side of a grid has been chosen."""
        sides = (each for each in self.space.lengths if each.name == name)
        return all(self.ranges[each][0] < self.ranges[each][1] for each in sides)

    def _single(self, place: Quantity) -> int | float:
        source, share = self._source(place), self.choose.random()
        if self.space.types[place].kind == "f64":
            return self._floats(place, source, 1)[0]
        low, high = self._modest(place)
        if self.recipe.order == NEAR_MISS and self.space.lengths:
            value = (low + high) // 2
        elif source in REUSES:
            value = self._transformed(place, [self.base[place.name]])[0]
        elif source in ("pool", "spliced"):
            value = self.rng.choice(self.space.pool(place))
        elif source == "any" and self.recipe.fill and share < 0.5:
            value = high
        else:
            value = patterns.numbers(self.rng, source, low, high, 1)[0]
        if self.recipe.fill and not self.space.lengths and source in (*REUSES, "pool"):
            value = high - value % (high - low + 1)
        return self._fix(place, value)

    def _calls(self) -> list[str]:
        """Mixed, or each method in a stretch of its own, as when a store is filled and read."""
        count, methods = self._range(Quantity(CALLS).length)[0], list(self.space.layout.called)
        if self.follows_base and self.base[CALLS]:
            return self._reused(self._source(Quantity(CALLS)), self.base[CALLS], count)
        usual = Counter(call for named in self.space.known[:20] for call in named[CALLS])
        weights = [(1 + usual[each]) * self.choose.choice((1, 1, 4)) for each in methods]
        calls = self.rng.choices(methods, weights, k=count)
        if self.choose.random() < 0.4:
            firsts = [named[CALLS][0] for named in self.space.known if named[CALLS]] or methods
            calls[: count // 2] = [self.choose.choice(firsts)] * (count // 2)
        return calls

    def _argument(self, place: Quantity, named: Arguments) -> Any:
        layout = self.space.layout
        if self.space.types[place].kind == "node":
            trees = (named[name] for name, found in layout.types.items() if found.kind == "tree")
            return self.rng.choice([each for each in next(trees) if each is not None] or [None])
        if place.name.endswith("()"):
            count = sum(place.name in layout.called[call] for call in named[CALLS])
            return self._exactly(count, self._elements(place.element(), count))
        (value,) = self._fresh(place, self._source(place), 1)
        for (name, end), fixed in self.space.ends.items():
            if name == place.name and value and not self.recipe.careless:
                fixed = fixed if isinstance(value, str) else [fixed]
                value = value[:-1] + fixed if end else fixed + value[1:]
        return value

    def _derive_a_number(self, named: Arguments) -> None:
        """A target is rarely met by chance, so it is made from the list that it is about."""
        whole = [each for each in self.space.numbers if self.space.types[each].kind != "f64"]
        singles = [each for each in whole if not each.path]
        lists = [
            found for each in whole if each.path if (found := self.space.layout.values(each, named))
        ]
        if singles and lists:
            values, place = self.choose.choice(lists), self.choose.choice(singles)
            start, end = sorted(self.rng.choices(range(len(values)), k=2))
            made = (
                values[end],
                values[start] + values[end],
                values[end] - values[start],
                sum(values[start : end + 1]),
                sum(values),
                max(values),
            )
            value = self.rng.choice(made) + self.rng.choice((0, 0, 0, 1, -1))
            low, high = self.space.stated(place)
            named[place.name] = value if low <= value <= high < inf else named[place.name]
