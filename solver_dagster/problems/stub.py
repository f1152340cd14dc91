"""A Rust stub, read with tree-sitter, as an interface."""

import tree_sitter_rust
from tree_sitter import Node

from solver_dagster.core import syntax
from solver_dagster.problems.interface import (
    InPlace,
    Interface,
    Kind,
    Method,
    Parameter,
    ValueType,
)

MAX_VECTOR_DEPTH = 16

_GRAMMAR = syntax.Grammar("Rust", tree_sitter_rust.language())
_KINDS: dict[str, Kind] = {
    "i32": "i32",
    "i64": "i64",
    "u32": "u32",
    "u64": "u64",
    "f64": "f64",
    "bool": "bool",
    "char": "char",
    "String": "string",
    "Option<Box<ListNode>>": "list",
    "Option<Rc<RefCell<TreeNode>>>": "tree",
}


class NoDriver(Exception):
    """The stub asks for something that the judge cannot call. The message says what."""


def read_stub(stub: str) -> Interface:
    """The interface as far as the stub tells it; `examples.refine` adds what examples show."""
    root = _GRAMMAR.parse(stub)
    blocks = [node for node in root.children if node.type == "impl_item"]
    if root.has_error or len(blocks) != 1:
        raise NoDriver("its Rust stub is not one `impl` block of valid Rust")
    type_name = syntax.text(blocks[0].child_by_field_name("type"))
    functions = [node for node in syntax.walk(blocks[0]) if node.type == "function_item"]
    constructor = next((node for node in functions if _name(node) == "new"), None)
    if constructor is not None:
        return Interface(
            type_name=type_name,
            constructor=Method(
                name="new",
                call_name=type_name,
                parameters=_parameters(constructor),
                rust_return="Self",
            ),
            methods=tuple(_method(node) for node in functions if node != constructor),
        )
    if len(functions) != 1:
        raise NoDriver("its Rust stub has neither a constructor nor exactly one function")
    if _calls_hidden_api(functions[0]):
        raise NoDriver("it is interactive: the solution calls a function that only LeetCode has")
    method = _method(functions[0])
    return Interface(type_name=type_name, methods=(method,), in_place=_in_place(method))


def is_well_formed(stub: str) -> bool:
    return not _GRAMMAR.parse(stub).has_error


def signature(method: Method) -> str:
    """The method as one line of Rust, without a receiver."""
    parameters = ", ".join(f"{each.name}: {each.rust_type}" for each in method.parameters)
    returned = f" -> {method.rust_return}" if method.rust_return else ""
    return f"pub fn {method.name}({parameters}){returned}"


def _calls_hidden_api(function: Node) -> bool:
    """LeetCode offers its oracles as methods of `Solution` or as unsafe functions."""
    return any(node.type in ("self_parameter", "unsafe") for node in syntax.walk(function))


def _in_place(method: Method) -> InPlace | None:
    if method.returns is not None:
        return None
    for index, parameter in enumerate(method.parameters):
        if parameter.passing == "mut_ref":
            return InPlace(parameter=index)
    raise NoDriver("its function neither returns an answer nor changes an argument")


def _name(function: Node) -> str:
    return syntax.text(function.child_by_field_name("name"))


def _method(function: Node) -> Method:
    name = _name(function)
    first, *others = name.removeprefix("r#").split("_")
    returned = function.child_by_field_name("return_type")
    if returned is not None and returned.type == "unit_type":
        returned = None
    return Method(
        name=name,
        call_name=first + "".join(word.capitalize() for word in others),
        parameters=_parameters(function),
        rust_return=_spelling(returned) if returned else None,
        returns=_value_type(returned) if returned else None,
    )


def _parameters(function: Node) -> tuple[Parameter, ...]:
    nodes = _field(function, "parameters").named_children
    return tuple(_parameter(node) for node in nodes if node.type == "parameter")


def _parameter(node: Node) -> Parameter:
    name, declared = syntax.text(_field(node, "pattern")), _field(node, "type")
    if declared.type != "reference_type":
        return Parameter(name=name, rust_type=_spelling(declared), type=_value_type(declared))
    mutable = any(child.type == "mutable_specifier" for child in declared.children)
    return Parameter(
        name=name,
        rust_type=_spelling(declared),
        type=_borrowed_type(_field(declared, "type")),
        passing="mut_ref" if mutable else "ref",
    )


def _borrowed_type(node: Node) -> ValueType:
    if syntax.text(node) == "str":
        return ValueType(kind="string")
    if node.type == "array_type" and node.child_by_field_name("length") is None:
        return ValueType(kind="vec", item=_value_type(_field(node, "element")))
    return _value_type(node)


def _value_type(node: Node, depth: int = 0) -> ValueType:
    if depth > MAX_VECTOR_DEPTH:
        raise NoDriver(f"its Rust stub nests vectors more than {MAX_VECTOR_DEPTH} deep")
    if node.type == "generic_type" and syntax.text(_field(node, "type")) == "Vec":
        item = _field(node, "type_arguments").named_children[0]
        return ValueType(kind="vec", item=_value_type(item, depth + 1))
    if kind := _KINDS.get("".join(syntax.text(node).split())):
        return ValueType(kind=kind)
    raise NoDriver(f"the judge has no driver for the Rust type `{_spelling(node)}`")


def _spelling(node: Node) -> str:
    return " ".join(syntax.text(node).split())


def _field(node: Node, name: str) -> Node:
    child = node.child_by_field_name(name)
    assert child is not None, "the grammar requires this field, and the stub has no syntax error"
    return child
