"""What LeetCode defines around a snippet."""

from collections.abc import Iterator

from tree_sitter import Node

from solver_dagster.core import syntax
from solver_dagster.core.templates import render
from solver_dagster.languages.rust import grammar
from solver_dagster.languages.rust.items import Item, items
from solver_dagster.languages.rust.types import node_types
from solver_dagster.problems.problem import Problem, interface_of

_TYPE_ITEMS = ("struct_item", "enum_item", "type_item")


def provided_names(problem: Problem) -> list[str]:
    """The types that LeetCode itself defines, and that a pasted snippet therefore must not."""
    interface = interface_of(problem)
    return node_types(interface) + ([] if interface.constructor else [interface.type_name])


def provided_items(problem: Problem, module: str) -> Iterator[Item]:
    """The module's copies of LeetCode's own types and of their constructors."""
    names = provided_names(problem)
    for item in items(grammar.parse(module)):
        if item.name not in names:
            continue
        if item.node.type in ("struct_item", "enum_item"):
            yield item
        elif item.is_inherent_impl and item.name != interface_of(problem).type_name:
            constructors = [member for member in item.members if member.name == "new"]
            yield from [item] if constructors == item.members else constructors


def provided_lines(problem: Problem, module: str) -> set[int]:
    return {line for item in provided_items(problem, module) for line in item.lines}


def missing_definitions(problem: Problem, source: str) -> str:
    """The Rust that `source` lacks to be a module by itself; empty for a whole module."""
    root = grammar.parse(source)
    declared = set(_declared_names(root))
    missing = {*provided_names(problem), *_borrowed_node_types(root)} - declared
    if "TreeNode" in missing:
        missing |= {"Rc", "RefCell"} - declared
    owner = interface_of(problem).type_name
    return render("languages/rust/templates/prelude.rs.j2", missing=missing, owner=owner).lstrip()


def _borrowed_node_types(root: Node) -> set[str]:
    """LeetCode has its node types in scope for every problem, and some solutions rely on that."""
    nodes = list(syntax.walk(root))
    used = {syntax.text(node) for node in nodes if node.type in ("type_identifier", "identifier")}
    own = {_name(node) for node in nodes if node.type in _TYPE_ITEMS}
    return {"ListNode", "TreeNode"} & (used - own)


def _name(item: Node) -> str:
    return syntax.text(item.child_by_field_name("name"))


def _declared_names(root: Node) -> Iterator[str]:
    for item in root.named_children:
        if item.type in _TYPE_ITEMS:
            yield _name(item)
        elif item.type == "use_declaration":
            yield from _imported_names(item)


def _imported_names(declaration: Node) -> Iterator[str]:
    pending = [declaration.child_by_field_name("argument")]
    while pending:
        match node := pending.pop():
            case Node(type="identifier"):
                yield syntax.text(node)
            case Node(type="scoped_identifier"):
                pending.append(node.child_by_field_name("name"))
            case Node(type="use_as_clause"):
                pending.append(node.child_by_field_name("alias"))
            case Node(type="scoped_use_list"):
                pending.append(node.child_by_field_name("list"))
            case Node(type="use_list"):
                pending.extend(node.named_children)
