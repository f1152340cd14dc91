"""Values, and their comparison, as Rust expressions for the published tests."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any

from solver_dagster.languages.rust.syntax import char_literal, string_literal
from solver_dagster.problems.interface import Kind, ValueType

_FLATTENERS: dict[Kind, str] = {"list": "list_values", "tree": "tree_values", "node": "node_value"}


@dataclass
class Expressions:
    """Remembers which of the template's helper functions its expressions call."""

    helpers: set[str] = field(default_factory=set)

    def call(self, helper: str, *arguments: str) -> str:
        self.helpers.add(helper)
        return f"{helper}({', '.join(arguments)})"

    def literal(self, value: Any, value_type: ValueType) -> str:
        """A `node` is written as its value, in an `Option`."""
        if value_type.item:
            return f"vec![{', '.join(self.literal(item, value_type.item) for item in value)}]"
        match value_type.kind:
            case "list":
                return self.call("list", f"&{value}")
            case "tree":
                return self.call("tree", f"&[{', '.join(map(_optional, value))}]")
            case "node":
                return _optional(value)
            case "string":
                return f"{string_literal(value)}.to_string()"
            case "char":
                return char_literal(value)
            case "f64":
                return repr(float(value))
        return str(value).lower()

    def comparable(
        self, name: str, value_type: ValueType, unordered_depths: Container[int], depth: int
    ) -> str:
        """The variable `name` with its nodes as plain values, and sorted where order is free."""
        if value_type.kind in _FLATTENERS:
            name = self.call(_FLATTENERS[value_type.kind], name)
        elif value_type.item:
            item = self.comparable("item", value_type.item, unordered_depths, depth + 1)
            if item != "item":
                name = self.call("each", name, f"|item| {item}")
        is_array = value_type.kind in ("vec", "list", "tree")
        return self.call("sorted", name) if is_array and depth in unordered_depths else name


def _optional(value: int | None) -> str:
    return "None" if value is None else f"Some({value})"
