"""Java's syntax tree."""

from collections.abc import Iterator

import tree_sitter_java
from tree_sitter import Node

from solver_dagster.core import syntax
from solver_dagster.languages.base.stubs import node_classes
from solver_dagster.problems.problem import Problem

GRAMMAR = syntax.Grammar("Java", tree_sitter_java.language())


def field(node: Node, name: str) -> str:
    return syntax.text(node.child_by_field_name(name))


def members(root: Node, class_name: str) -> Iterator[Node]:
    """The methods and constructors of a top-level class."""
    for node in root.children:
        if node.type == "class_declaration" and field(node, "name") == class_name:
            for member in node.children[-1].children:
                if member.type in ("method_declaration", "constructor_declaration"):
                    yield member


def ties_to_a_file(root: Node) -> Iterator[Node]:
    """`package`, and `public` before a top-level type. Each demands a path of its source file."""
    for node in root.children:
        if node.type == "package_declaration":
            yield node
        for modifiers in (child for child in node.children if child.type == "modifiers"):
            yield from (word for word in modifiers.children if word.type == "public")


def provided(problem: Problem, root: Node) -> Iterator[Node]:
    """Copies of the node types that the interface uses, and imports of JavaFX's `Pair`."""
    names = node_classes(problem)
    for node in root.children:
        is_copy = node.type == "class_declaration" and field(node, "name") in names
        if is_copy or syntax.text(node).startswith("import javafx.util."):
            yield node
