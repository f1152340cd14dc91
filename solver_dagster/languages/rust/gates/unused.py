"""Edits that take an unused variable out of a module."""

from collections.abc import Iterator

from tree_sitter import Node

from solver_dagster.core import syntax
from solver_dagster.core.syntax import Edit
from solver_dagster.languages.rust.effects import has_effects
from solver_dagster.languages.rust.items import replacing

_ASSIGNMENTS = ("assignment_expression", "compound_assignment_expr")


def without_variable(root: Node, offset: int) -> tuple[Edit, ...]:
    """For the variable declared at that byte. None for a parameter that a stub may have named."""
    name = root.descendant_for_byte_range(offset, offset + 1)
    if name is not None and name.type == "mutable_specifier":
        name = name.next_named_sibling
    if name is None or (holder := name.parent) is None or name.child_count:
        return ()
    if holder.type == "let_declaration":
        return tuple(_without_binding(holder, syntax.text(name)))
    if holder.type == "parameter" and _is_offered(holder):
        return ()
    if name.type == "shorthand_field_identifier":
        return (Edit(holder.start_byte, holder.end_byte, f"{syntax.text(name)}: _"),)
    return (Edit(offset, name.end_byte, "_"),)


def _is_offered(parameter: Node) -> bool:
    function = parameter.parent and parameter.parent.parent
    if function is None or function.type != "function_item":
        return False
    head = syntax.text(function).partition(")")[0]
    return head.startswith(("pub", "fn new(")) or "self" in head


def _without_binding(declaration: Node, name: str) -> Iterator[Edit]:
    """With the assignments to it, up to where the name is declared again."""
    yield _without_statement(declaration, declaration.child_by_field_name("value"))
    statement = declaration.next_named_sibling
    while statement and syntax.text(statement.child_by_field_name("pattern")) != name:
        for node in syntax.walk(statement):
            if node.type in _ASSIGNMENTS and syntax.text(node.child_by_field_name("left")) == name:
                is_whole = node.parent is not None and node.parent.type == "expression_statement"
                value = node.child_by_field_name("right")
                edit = _without_statement(node.parent if is_whole and node.parent else node, value)
                yield edit if is_whole else edit._replace(replacement=f"{{ {edit.replacement} }}")
        statement = statement.next_named_sibling


def _without_statement(statement: Node, value: Node | None) -> Edit:
    declared = statement.child_by_field_name("type")
    pattern = f"_: {syntax.text(declared)}" if declared else "_"
    kept = f"let {pattern} = {syntax.text(value)};" if has_effects(value) else ""
    return replacing(statement, kept)
