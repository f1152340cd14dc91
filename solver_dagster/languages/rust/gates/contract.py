"""The output contract: the stub's signatures, on a type of the module's own."""

from collections.abc import Iterator

from tree_sitter import Node

from solver_dagster.core import syntax
from solver_dagster.languages.rust import grammar
from solver_dagster.languages.rust.items import Item, items
from solver_dagster.languages.rust.tokens import Tokens
from solver_dagster.problems.interface import Interface, Method


def broken_terms(interface: Interface, source: str) -> list[str]:
    """A sentence for each thing to change. `rust.banned` looks for forbidden constructs."""
    root = grammar.parse(source)
    name = interface.type_name
    own = [item for item in items(root) if item.name == name and not item.is_test_only]
    broken = []
    if not any(item.node.type in ("struct_item", "enum_item") for item in own):
        declaration = f"struct {name} {{ .. }}" if interface.constructor else f"struct {name};"
        broken.append(f"The module has to define its own `pub {declaration}`.")
    broken.extend(_wrong_signatures(interface, own))
    return broken


def _wrong_signatures(interface: Interface, own: list[Item]) -> Iterator[str]:
    functions = {
        member.name: member.node
        for block in own
        if block.is_inherent_impl
        for member in block.members
        if member.node.type == "function_item" and not member.is_test_only
    }
    for method in filter(None, (interface.constructor, *interface.methods)):
        wanted = _declaration(interface, method)
        found = functions.get(method.name.removeprefix("r#"))
        if found is None:
            yield f"`impl {interface.type_name}` has to contain `{wanted}`."
        elif not _matches(found, grammar.parse(wanted + " {}").children[0], interface.type_name):
            written = " ".join(syntax.text(found).partition("{")[0].split())
            yield f"line {found.start_point[0] + 1}: `{written}` has to be the stub's `{wanted}`."


def _declaration(interface: Interface, method: Method) -> str:
    is_design = interface.constructor is not None
    receiver = ["&self"] if is_design and method != interface.constructor else []
    parameters = [f"{each.name}: {each.rust_type}" for each in method.parameters]
    returned = f" -> {method.rust_return}" if method.rust_return else ""
    visibility = "" if is_design else "pub "
    return f"{visibility}fn {method.name}({', '.join(receiver + parameters)}){returned}"


def _matches(found: Node, wanted: Node, type_name: str) -> bool:
    """A parameter's name or `mut`, and `&mut self` for `&self`, change nothing for a caller."""
    written = {syntax.text(child) for child in found.children if child.type != "block"}
    return (
        _types(found, type_name) == _types(wanted, type_name)
        and ("pub" in written or wanted.children[0].type != "visibility_modifier")
        and "async" not in written
        and found.child_by_field_name("type_parameters") is None
    )


def _types(function: Node, type_name: str) -> list[str]:
    parameters = function.child_by_field_name("parameters")
    types = []
    for parameter in parameters.named_children if parameters else []:
        if parameter.type == "self_parameter":
            types.append("&self" if parameter.children[0].type == "&" else "self")
        elif parameter.type == "parameter":
            types.append(_spelling(parameter.child_by_field_name("type"), type_name))
    return [*types, _spelling(function.child_by_field_name("return_type"), type_name)]


def _spelling(declared: Node | None, type_name: str) -> str:
    """One spelling for each type: `std::rc::Rc<Self,>` is `Rc < Solution >`."""
    if declared is None:
        return "( )"
    tokens = Tokens(declared)
    return " ".join(
        type_name if token.text == "Self" else token.text
        for at, token in enumerate(tokens)
        if "::" not in tokens.texts(at, 2) and tokens.texts(at, 2) != [",", ">"]
    )
