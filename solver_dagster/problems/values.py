"""Whether JSON values, in LeetCode's notation, are values of the stub's Rust types."""

import reprlib
import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from solver_dagster.problems.interface import Interface, Kind, Method, ValueType

INTEGER_RANGES = {
    "i32": range(-(2**31), 2**31),
    "i64": range(-(2**63), 2**63),
    "u32": range(2**32),
    "u64": range(2**64),
}

Largest = Mapping[Kind, int]
"""A language's largest value of each kind that is narrower than Rust's. A `char` has its code."""


def fits(value: Any, value_type: ValueType) -> bool:
    match value_type.kind:
        case "vec":
            return type(value) is list and _all_fit(value, value_type.item)
        case "list":
            return _are_integers(value, "i32")
        case "tree":
            return _is_level_order(value)
        case "node":
            return value is None or _are_integers([value], "i32")
        case "f64":
            return type(value) in (int, float) and abs(value) <= sys.float_info.max
        case "bool":
            return type(value) is bool
        case "char":
            return _is_text(value) and len(value) == 1
        case "string":
            return _is_text(value)
        case integer:
            return type(value) is int and value in INTEGER_RANGES[integer]


def misfit(args: Any, interface: Interface) -> str | None:
    """Why a solution could not be called with `args`, or None if it can."""
    if interface.constructor is None:
        return _misfit_of_call(args, interface.methods[0])
    if not (type(args) is list and len(args) == 2 and all(type(part) is list for part in args)):
        return "a design problem takes two lists: the calls and their arguments"
    calls, arguments = args
    if len(calls) != len(arguments):
        return f"there are {len(calls)} calls but {len(arguments)} lists of arguments"
    methods = called_methods(calls, interface)
    if methods is None:
        names = ", ".join(method.call_name for method in interface.methods)
        return f"the first call must be {interface.constructor.call_name}, the others: {names}"
    for place, (method, given) in enumerate(zip(methods, arguments, strict=True), start=1):
        if fault := _misfit_of_call(given, method):
            return f"call {place} ({method.call_name}): {fault}"
    return None


def answer_fits(answer: Any, args: Sequence[Any], interface: Interface) -> bool:
    """Whether `answer` has the type of an answer to `args`, which must themselves fit."""
    if interface.constructor is None:
        answer_type = interface.answer_type
        return answer_type is not None and fits(answer, answer_type)
    methods = called_methods(args[0], interface) or []
    return (
        type(answer) is list
        and len(answer) == len(methods)
        and all(
            value is None if method.returns is None else fits(value, method.returns)
            for method, value in zip(methods, answer, strict=True)
        )
    )


def is_held(args: Sequence[Any], answer: Any, interface: Interface, largest: Largest) -> bool:
    """Whether a language can represent these arguments, which must fit, and the answer if any."""
    return all(
        _greatest(value) <= largest[value_type.innermost]
        for value, value_type in _typed_values(args, answer, interface)
        if value_type and value_type.innermost in largest
    )


def _typed_values(
    args: Sequence[Any], answer: Any, interface: Interface
) -> Iterator[tuple[Any, ValueType | None]]:
    if interface.constructor is None:
        yield from zip(args, (it.type for it in interface.methods[0].parameters), strict=False)
        yield answer, interface.answer_type
        return
    methods = called_methods(args[0], interface) or []
    for method, given in zip(methods, args[1], strict=False):
        yield from zip(given, (it.type for it in method.parameters), strict=False)
    yield from zip(answer or (), (it.returns for it in methods), strict=False)


def _greatest(value: Any) -> int:
    if isinstance(value, list):
        return max(map(_greatest, value), default=0)
    return max(map(ord, value), default=0) if isinstance(value, str) else value or 0


def called_methods(calls: Sequence[Any], interface: Interface) -> list[Method] | None:
    """The method behind each call of a design problem; None unless the constructor leads."""
    constructor = interface.constructor
    by_name = {method.call_name: method for method in interface.methods}
    if constructor is None or not calls or calls[0] != constructor.call_name:
        return None
    if not all(type(call) is str and call in by_name for call in calls[1:]):
        return None
    return [constructor, *(by_name[call] for call in calls[1:])]


def _misfit_of_call(args: Any, method: Method) -> str | None:
    if type(args) is not list or len(args) != len(method.parameters):
        names = ", ".join(parameter.name for parameter in method.parameters)
        return f"expected a list of {len(method.parameters)} arguments ({names})"
    pairs = list(zip(method.parameters, args, strict=True))
    for parameter, value in pairs:
        if not fits(value, parameter.type):
            return f"`{parameter.name}` does not fit {parameter.rust_type}: {reprlib.repr(value)}"
    tree: list[Any] = next(
        (value for parameter, value in pairs if parameter.type.kind == "tree"), []
    )
    for parameter, value in pairs:
        if parameter.type.kind == "node" and (value is None or value not in tree):
            return f"`{parameter.name}` is {value}, but no node of the tree has that value"
    return None


def _all_fit(values: list[Any], item: ValueType | None) -> bool:
    assert item is not None
    if item.kind == "vec":
        are_lists = set(map(type, values)) <= {list}
        return are_lists and _all_fit(list(chain.from_iterable(values)), item.item)
    if item.kind in INTEGER_RANGES:
        return _are_integers(values, item.kind)
    return all(fits(value, item) for value in values)


def _are_integers(values: Any, kind: str) -> bool:
    # Exams send lists of 10^5 elements, so the loops are left to the built-in functions.
    if type(values) is not list or not set(map(type, values)) <= {int}:
        return False
    allowed = INTEGER_RANGES[kind]
    return not values or (min(values) in allowed and max(values) in allowed)


def _is_level_order(values: Any) -> bool:
    if type(values) is not list:
        return False
    open_places = 1
    for value in values:
        if value is None:
            open_places -= 1
        elif open_places > 0 and type(value) is int and value in INTEGER_RANGES["i32"]:
            open_places += 1
        else:
            return False
    return True


def _is_text(value: Any) -> bool:
    """A Rust string cannot hold half of a surrogate pair, though JSON can."""
    return type(value) is str and (
        value.isascii() or not any("\ud800" <= character <= "\udfff" for character in value)
    )
