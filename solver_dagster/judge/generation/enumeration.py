"""All the smallest inputs, so that none of them is left to chance."""

from collections.abc import Iterator
from itertools import islice, product
from math import ceil, floor
from typing import Any

from solver_dagster.judge.generation.space import InputSpace
from solver_dagster.problems.quantities import Arguments, Quantity, element_type
from solver_dagster.problems.relations import Ranges

_ALPHABET, _LONGEST = 3, 10
_KINDS_LEFT_OUT = {"tree", "node", "f64"}


def smallest(space: InputSpace, most: int) -> list[Arguments]:
    """Every input up to the greatest size at which there are no more than `most`.

    A step in size allows lists one more element, and single numbers one more value. Elements
    take the three values that are nearest to zero, or first in the alphabet.
    """
    if space.layout.called or _KINDS_LEFT_OUT & {each.kind for each in space.types.values()}:
        return []
    names, ranges = list(space.layout.types), space.ranges()

    def choices(size: int) -> list[list[Any]]:
        values = (_values(space, ranges, Quantity(name), size, most) for name in names)
        return [list(islice(each, most + 1)) for each in values]

    fitting, too_large = 0, most + 1
    while too_large - fitting > 1:
        size = min(2 * fitting + 1, (fitting + too_large) // 2)
        is_too_large = next(islice(product(*choices(size)), most, None), None) is not None
        fitting, too_large = (fitting, size) if is_too_large else (size, too_large)
    rows = product(*choices(fitting)) if fitting else ()
    return [dict(zip(names, row, strict=True)) for row in rows]


def _values(
    space: InputSpace, ranges: Ranges, place: Quantity, size: int, most: int
) -> Iterator[Any]:
    found, count = space.types[place], _ALPHABET if place.path else size
    if found.kind == "bool":
        yield from (False, True)
    elif found.kind == "char":
        yield from space.pool(place)[:count]
    elif not element_type(found):
        low, high = ceil(ranges[place][0]), floor(ranges[place][1])
        first = max(low, min(-(count // 2), high - count + 1))
        yield from range(first, min(first + count, high + 1))
    else:
        elements = list(islice(_values(space, ranges, place.element(), size, most), most + 1))
        low, high = map(int, ranges[place.length])
        for length in range(low, min(low + size, high + 1, _LONGEST + 1)):
            rows = product(elements, repeat=length)
            yield from map("".join if found.kind == "string" else list, rows)
