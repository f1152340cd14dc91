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


def out_of_place(problem: Problem, root: Node) -> Iterator[Node]:
    """What a snippet has to lose to compile beside the support files, in a file of any name.

    That is its copies of the interface's node types, imports of JavaFX's `Pair`, `package`, and
    `public` before a top-level type.
    """
    names = node_classes(problem)
    for node in root.children:
        is_copy = node.type == "class_declaration" and field(node, "name") in names
        is_package = node.type == "package_declaration"
        if is_copy or is_package or syntax.text(node).startswith("import javafx.util."):
            yield node
        else:
            for modifiers in (child for child in node.children if child.type == "modifiers"):
                yield from (word for word in modifiers.children if word.type == "public")


def mains(root: Node) -> Iterator[Node]:
    """Each `void main`, or its whole class if that holds nothing else."""
    for node in syntax.walk(root):
        is_main = node.type == "method_declaration" and field(node, "name") == "main"
        if is_main and field(node, "type") == "void" and (body := node.parent):
            is_alone = body.type == "class_body" and body.named_child_count == 1
            yield body.parent if is_alone and body.parent else node


def unused_imports(root: Node) -> Iterator[Node]:
    imports = [node for node in root.children if node.type == "import_declaration"]
    code = (node for node in root.children if node not in imports)
    used = {syntax.text(it) for node in code for it in syntax.walk(node) if not it.child_count}
    for node in imports:
        name = syntax.text(node).rpartition(".")[2].strip("; \t")
        yield from [node] * (name not in used and name != "*")
