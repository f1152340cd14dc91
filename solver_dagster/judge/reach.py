"""How near the inputs came to each bound, and which lines of the solution they ran."""

from math import inf

from solver_dagster.core.text import short_line
from solver_dagster.judge.generation.space import InputSpace
from solver_dagster.judge.results import BoundReach, Reach
from solver_dagster.problems.quantities import Quantity
from solver_dagster.problems.relations import Ranges

_FAR = 10
_LINES_QUOTED = 5


def reach_of(space: InputSpace) -> Reach:
    bounds, short = [], []
    for quantity in (each for each in space.bounds.quantities if each in space.seen):
        (low, high), (least, most) = space.stated(quantity), space.seen[quantity]
        if low < high:
            stated = {"low": None if low == -inf else low, "high": None if high == inf else high}
            bounds.append(BoundReach(name=str(quantity), least=least, most=most, **stated))
    for quantity in far_short(space, space.seen):
        (low, high), (least, most) = space.stated(quantity), space.seen[quantity]
        found, allowed = (most, high) if _is_far_below(most, high) else (least, low)
        short.append(f"`{quantity}` may be {allowed:,}, but no input went beyond {found:,}.")
    return Reach(bounds=bounds, short=short)


def far_short(space: InputSpace, seen: Ranges) -> list[Quantity]:
    """The quantities that stayed far from a bound which the statement gives as a number."""
    short = []
    for smaller, larger, _ in space.bounds.relations:
        if isinstance(smaller, Quantity) and isinstance(larger, int) and smaller in seen:
            short += [smaller] * _is_far_below(seen[smaller][1], space.stated(smaller)[1])
        elif isinstance(smaller, int) and isinstance(larger, Quantity) and larger in seen:
            short += [larger] * _is_far_below(-seen[larger][0], -space.stated(larger)[0])
    return list(dict.fromkeys(short))


def _is_far_below(reached: float, bound: float) -> bool:
    return _FAR * _FAR <= bound < inf and reached * _FAR < bound


def describe_lines(source: str, lines: list[int]) -> str:
    text = source.split("\n")
    quoted = [f"`{short_line(text[line - 1], 60)}`" for line in lines[:_LINES_QUOTED]]
    more = f", and {len(lines) - _LINES_QUOTED} more" if lines[_LINES_QUOTED:] else ""
    return f"No input ran these lines: {', '.join(quoted)}{more}."
