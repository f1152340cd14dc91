"""Values near a given one: wrong answers to try on `check`, and inputs to try on `valid`."""

from collections.abc import Callable, Iterator
from itertools import islice
from random import Random
from typing import Any

from solver_dagster.judge.generation.space import InputSpace
from solver_dagster.problems.quantities import Arguments
from solver_dagster.problems.values import misfit

_MOST_EDITS = 4
_PLACES = 8
_REACH = 60
_FAR = -1_987_654_321


def _changed(value: Any) -> Iterator[Any]:
    match value:
        case bool():
            yield not value
        case int() | float():
            yield from (value + 1, value - 1, value * 2 + 1009)
        case str():
            yield from (value[1:] + "#", "#" + value[:-1])
        case list():
            yield from _at_some_place(value, _changed)


def _shortened(value: Any) -> Iterator[Any]:
    if _has_elements(value):
        yield from (value[1:], value[:-1], value[:0])


def _lengthened(value: Any) -> Iterator[Any]:
    if _has_elements(value):
        yield from (value + value[-1:], value[:1] + value)


def _has_elements(value: Any) -> bool:
    return isinstance(value, list | str) and len(value) > 0


ALTERATIONS: dict[str, Callable[[Any], Iterator[Any]]] = {
    "a value changed": _changed,
    "elements left out": _shortened,
    "an element repeated": _lengthened,
}


def spoiled(answer: Any, several_answers: bool) -> list[Any]:
    """Answers so far from a right one that a `check` which accepts them has not looked."""
    wild = list(islice(_wild(answer), 3))
    if several_answers and _has_elements(answer):
        return [*wild, answer * 2, answer[:0]]
    return wild


def _wild(value: Any) -> Iterator[Any]:
    match value:
        case bool():
            yield not value
        case int() | float():
            yield type(value)(_FAR if abs(value - _FAR) > -_FAR // 2 else -_FAR)
        case str():
            yield "\x7f" + value[1:]
        case list():
            places = [at for at, item in enumerate(value) if item not in (None, [])]
            for at in dict.fromkeys(places[-1:] + places[:1] + places[len(places) // 2 :][:1]):
                yield from (
                    [*value[:at], each, *value[at + 1 :]] for each in islice(_wild(value[at]), 1)
                )


def far_off(args: list[Any]) -> Iterator[list[Any]]:
    """The input with one argument that few statements allow: empty, or with a wild value."""
    for at, value in enumerate(args):
        for other in [*_wild(value), *_shortened(value)]:
            yield [*args[:at], other, *args[at + 1 :]]


def neighbours(value: Any) -> Iterator[Any]:
    """Enough of them that a problem with many legal inputs shows it."""
    match value:
        case bool():
            yield not value
        case int() | float():
            yield from (value + step for step in range(-_REACH, _REACH + 1) if step)
        case str():
            letters = sorted({*value[:_REACH], *"abcxyzABC0129"})
            for place in _some_places(len(value) + 1):
                yield from (value[:place] + letter + value[place + 1 :] for letter in letters)
        case list():
            yield from _at_some_place(value, neighbours)
    yield from _shortened(value)
    yield from _lengthened(value)


def mutants(space: InputSpace, seed: int, count: int) -> list[Arguments]:
    """Known inputs with a few edits, shortest first. They keep a grammar that is hard to make."""
    rng = Random(f"{seed} mutants")
    made = (mutant(space, rng, space.layout.args(it)) for it in rng.choices(space.known, k=count))
    return sorted(filter(None, made), key=lambda named: len(repr(named)))


def mutant(space: InputSpace, rng: Random, args: list[Any]) -> Arguments | None:
    """The input with a few edits. None if it no longer fits its types."""
    args, weights = list(args), [3 if _has_elements(each) else 1 for each in args]
    for at in rng.choices(range(len(args)), weights, k=rng.randint(1, _MOST_EDITS)):
        args[at] = _edited(rng, args[at])
    return None if misfit(args, space.layout.interface) else space.layout.named(args)


def _edited(rng: Random, value: Any) -> Any:
    match value:
        case bool():
            return not value
        case int():
            return rng.choice((value + 1, value - 1, value * 2, value // 2, value * 10))
        case str() | list() if value:
            items, (one, other) = list(value), rng.choices(range(len(value)), k=2)
            edit = rng.choice(("change", "swap", "repeat", "drop") * 2 + ("fill", "reverse"))
            stretch = slice(min(one, other), max(one, other) + 1)
            if edit == "swap":
                items[one], items[other] = items[other], items[one]
            elif edit == "fill":
                items[stretch] = [items[one]] * len(items[stretch])
            elif edit == "reverse":
                items[stretch] = items[stretch][::-1]
            elif edit != "change":
                items[one : one + 1] = [items[one]] * 2 * (edit == "repeat")
            elif isinstance(value, str):
                items[one] = items[other]
            else:
                items[one] = _edited(rng, items[one])
            return "".join(items) if isinstance(value, str) else items
    return value


def _at_some_place(items: list[Any], vary: Callable[[Any], Iterator[Any]]) -> Iterator[list[Any]]:
    for place in _some_places(len(items)):
        for item in vary(items[place]):
            yield [*items[:place], item, *items[place + 1 :]]


def _some_places(length: int) -> range:
    """Spread evenly, and from the end, where a design problem's answers are."""
    return range(length - 1, -1, -(length // _PLACES + 1))
