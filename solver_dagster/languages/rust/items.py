"""A module's items, each with the attributes and comments that stand above it."""

from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from solver_dagster.core import syntax
from solver_dagster.core.syntax import Edit, apply_edits
from solver_dagster.languages.rust import grammar

COMMENTS = ("line_comment", "block_comment")


@dataclass(frozen=True)
class Item:
    """`first` is where it begins: its first attribute, or a comment that stands directly above."""

    node: Node
    first: Node
    attributes: frozenset[str]

    @property
    def name(self) -> str:
        """For an `impl`, the type that it is for."""
        field = "type" if self.node.type == "impl_item" else "name"
        return syntax.text(self.node.child_by_field_name(field)).removeprefix("r#")

    @property
    def is_test_only(self) -> bool:
        return not self.attributes.isdisjoint({"#[cfg(test)]", "#[test]"})

    @property
    def is_inherent_impl(self) -> bool:
        return self.node.type == "impl_item" and self.node.child_by_field_name("trait") is None

    @property
    def members(self) -> list["Item"]:
        body = self.node.child_by_field_name("body")
        return list(items(body)) if body else []

    @property
    def lines(self) -> range:
        return range(self.first.start_point[0] + 1, self.node.end_point[0] + 2)

    @property
    def removal(self) -> Edit:
        return Edit(self.first.start_byte, self.node.end_byte)


def items(parent: Node) -> Iterator[Item]:
    above: list[Node] = []
    attributes: set[str] = set()
    last_row = -1
    for node in parent.named_children:
        if not attributes and above and node.start_point[0] > _last_row(above[-1]) + 1:
            above = []
        if node.type == "attribute_item":
            attributes.add("".join(syntax.text(node).split()))
            above.append(node)
        elif node.type not in COMMENTS:
            yield Item(node, above[0] if above else node, frozenset(attributes))
            above, attributes, last_row = [], set(), node.end_point[0]
        elif node.start_point[0] > last_row:
            above.append(node)


def _last_row(node: Node) -> int:
    row, column = node.end_point
    return row - (column == 0)  # A doc comment includes its line break.


def test_only_items(root: Node) -> Iterator[Item]:
    """At any depth, but not those inside one another."""
    pending = [root]
    while pending:
        for item in items(pending.pop()):
            if item.is_test_only:
                yield item
            else:
                pending.append(item.node)


def without_tests(source: str) -> str:
    return apply_edits(source, [item.removal for item in test_only_items(grammar.parse(source))])


def replacing(node: Node, replacement: str = "") -> Edit:
    """What is removed takes the space before it along, so that no empty line is left."""
    before = node.prev_sibling
    if replacement or before is None or before.type in COMMENTS:
        return Edit(node.start_byte, node.end_byte, replacement)
    return Edit(before.end_byte, node.end_byte)
