"""Whether two answers are the same, as far as the problem cares."""

import math
from collections.abc import Container
from typing import Any

from solver_dagster.problems.interface import Interface, ValueType
from solver_dagster.problems.values import called_methods

TOLERANCE = 1e-5
EVERY_DEPTH = range(100)


def same(expected: Any, got: Any, unordered_depths: Container[int] = ()) -> bool:
    """Floats may differ by 1e-5, absolutely or relatively. Both must be in their normal form."""
    if expected == got:
        return True
    return _close(_sorted(expected, unordered_depths), _sorted(got, unordered_depths))


def rows_differ_by_order_alone(answer: Any) -> bool:
    """Whether two of its rows hold the same elements in different orders, as permutations do."""
    rows = [row for row in answer if isinstance(row, list)] if isinstance(answer, list) else []
    return len({repr(_sorted(row, (0,))) for row in rows}) < len(set(map(repr, rows)))


def normal_form(answer: Any, args: list[Any], interface: Interface) -> Any:
    """A fitting answer as the driver would write it: no gaps after a tree, floats as floats."""
    if interface.constructor is None:
        return _normal(answer, interface.answer_type)
    methods = called_methods(args[0], interface) or []
    return [_normal(value, method.returns) for value, method in zip(answer, methods, strict=True)]


def _normal(value: Any, value_type: ValueType | None) -> Any:
    if value_type is None or value_type.innermost not in ("tree", "f64"):
        return value
    match value_type:
        case ValueType(kind="vec", item=item):
            return [_normal(element, item) for element in value]
        case ValueType(kind="tree"):
            end = len(value)
            while end and value[end - 1] is None:
                end -= 1
            return value[:end]
        case ValueType(kind="f64"):
            return float(value)
    return value


def _close(expected: Any, got: Any) -> bool:
    if expected == got:
        return True
    if isinstance(expected, list) and isinstance(got, list):
        return len(expected) == len(got) and all(map(_close, expected, got))
    if isinstance(expected, float) and isinstance(got, float):
        return math.isclose(expected, got, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    return False


def _sorted(value: Any, depths: Container[int], depth: int = 0) -> Any:
    if not isinstance(value, list):
        return value
    kinds = set(map(type, value))
    items = [_sorted(item, depths, depth + 1) for item in value] if list in kinds else value
    if depth not in depths:
        return items
    return sorted(items) if kinds in ({int}, {str}) else sorted(items, key=_rank)


def _rank(value: Any) -> tuple[str, Any]:
    """Orders any JSON values; numbers by size, so that near floats end up opposite each other."""
    if isinstance(value, list):
        return "list", [_rank(item) for item in value]
    return type(value).__name__, repr(value) if isinstance(value, dict) else value
