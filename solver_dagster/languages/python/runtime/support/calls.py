"""Calling a solution on JSON values in LeetCode's notation, and reading its answer as one.

A type is `int`, `float`, `bool`, `str`, `ListNode`, `TreeNode`, `node`, or `list[...]` of one. A
`node` is written as its value, and stands for that node of the first tree.
"""

import math
import reprlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .leetcode import ListNode, TreeNode

Signature = tuple[list[str], str | None]

_PLAIN = {"int": int, "bool": bool, "str": str}


class BadAnswer(Exception):
    """The message goes on from "the solution"."""


class Caller:
    """`methods` has the types of each method's parameters and result, by its name.

    A design class's has `__init__` too. Where the answer is an argument that the function changes,
    `changed` is its index, and `first_k` cuts it to the length that the function returns.
    """

    def __init__(
        self,
        owner: Any,
        methods: dict[str, Signature],
        changed: int | None = None,
        first_k: bool = False,
    ) -> None:
        self.is_design = "__init__" in methods
        self._owner, self._methods = owner, methods
        self._changed, self._first_k = changed, first_k

    def answer(self, args: list[Any], timed: Callable[..., Any] = lambda call: call()) -> Any:
        """`timed` is given the part that is the solution's own work."""
        if self.is_design:
            return timed(lambda: self._results(*args))
        [(name, (parameters, returns))] = self._methods.items()
        arguments = _arguments(args, parameters)
        result = timed(lambda: getattr(self._owner(), name)(*arguments))
        if self._changed is None:
            return _written(result, returns)
        changed = arguments[self._changed]
        if self._first_k:
            if not 0 <= _written(result, "int") <= len(changed):
                raise BadAnswer(f"returned the length {result} for {len(changed)} elements")
            changed = changed[:result]
        return _written(changed, parameters[self._changed])

    def _results(self, calls: list[str], args: list[list[Any]]) -> list[Any]:
        instance = self._owner(*_arguments(args[0], self._methods["__init__"][0]))
        results = [None]
        for name, given in zip(calls[1:], args[1:], strict=True):
            parameters, returns = self._methods[name]
            results.append(
                _written(getattr(instance, name)(*_arguments(given, parameters)), returns)
            )
        return results


def _arguments(values: list[Any], types: list[str]) -> list[Any]:
    arguments = list(map(_read, values, types))
    for place, kind in enumerate(types):
        if kind == "node":
            nodes = filter(None, _level_order(arguments[types.index("TreeNode")]))
            arguments[place] = next(node for node in nodes if node.val == values[place])
    return arguments


def _read(value: Any, kind: str) -> Any:
    if kind.rstrip("]").endswith(("int", "str", "bool", "node")):
        return value
    if kind == "float":
        return float(value)
    if kind == "ListNode":
        head = None
        for each in reversed(value):
            head = ListNode(each, head)
        return head
    if kind == "TreeNode":
        nodes = [None if each is None else TreeNode(each) for each in value]
        children = iter(nodes[1:])
        for parent in filter(None, nodes):
            parent.left, parent.right = next(children, None), next(children, None)
        return nodes[0] if nodes else None
    return [_read(item, kind[5:-1]) for item in value]


def _written(value: Any, kind: str | None) -> Any:
    if kind is None:
        return None
    if type(value) is _PLAIN.get(kind):
        return value
    if kind == "bool" and type(value) is int and value in (0, 1):  # LeetCode accepts these.
        return bool(value)
    if kind == "float" and type(value) in (int, float) and math.isfinite(value):
        return float(value)
    if kind.startswith("list[") and isinstance(value, Iterable) and not isinstance(value, str):
        items, item = list(value), kind[5:-1]
        if set(map(type, items)) <= {_PLAIN.get(item)}:  # Far quicker than a call for each.
            return items
        return [_written(each, item) for each in items]
    if kind in ("ListNode", "TreeNode", "node") and (value is None or hasattr(value, "val")):
        return _written_nodes(value, kind)
    raise BadAnswer(f"returned {reprlib.repr(value)} where the stub has `{kind}`")


def _written_nodes(first: Any, kind: str) -> Any:
    if kind == "node":
        return first and _written(first.val, "int")
    nodes = _level_order(first) if kind == "TreeNode" else _chain(first)
    values = [node and _written(node.val, "int") for node in nodes]
    while values and values[-1] is None:
        values.pop()
    return values


def _chain(node: Any) -> Iterator[Any]:
    seen = set()
    while node is not None:
        if id(node) in seen:
            raise BadAnswer("returned a list that has a cycle")
        seen.add(id(node))
        yield node
        node = node.next


def _level_order(root: Any) -> list[Any]:
    """Subtrees may be shared, so only a depth beyond the number of nodes shows a cycle."""
    places, level, seen, depth = [], [root], set[int](), 0
    while level:
        places += level
        nodes = [node for node in level if node is not None]
        seen.update(map(id, nodes))
        if nodes and (depth := depth + 1) > len(seen):
            raise BadAnswer("returned a tree that has a cycle")
        level = [child for node in nodes for child in (node.left, node.right)]
    return places
