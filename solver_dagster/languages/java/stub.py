"""A problem's signatures in Java. Only LeetCode's Java stub tells a `List` from an array."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from solver_dagster.core import syntax
from solver_dagster.core.templates import render
from solver_dagster.languages.base.stubs import camel_case, declared_name
from solver_dagster.languages.java.grammar import GRAMMAR, field, members
from solver_dagster.problems.interface import Interface, Kind, Method, ValueType
from solver_dagster.problems.problem import Problem, interface_of

SLUG = "java"

_TYPES: dict[Kind, str] = {
    "i32": "int",
    "u32": "int",
    "i64": "long",
    "u64": "long",
    "f64": "double",
    "bool": "boolean",
    "char": "char",
    "string": "String",
    "list": "ListNode",
    "tree": "TreeNode",
    "node": "TreeNode",
}
_BOXES = {"int": "Integer", "char": "Character"}
_TAKEN = re.compile(
    "returned|solution|methodName|assert|boolean|byte|case|catch|char|class|default|double|extends"
    "|finally|float|goto|implements|import|instanceof|int|interface|long|native|new|null|package"
    "|private|protected|public|short|strictfp|switch|synchronized|this|throw|throws|transient|void"
    "|volatile"
)


@dataclass(frozen=True)
class Variable:
    name: str
    type: str
    kind: Kind

    @property
    def classes(self) -> str:
        """Its type as `support.Calls.read` takes it."""
        return ", ".join(f"{name}.class" for name in re.findall(r"[\w\[\]]+", self.type))


@dataclass(frozen=True)
class Signature:
    """`call_name` is the name in a design problem's list of calls."""

    name: str
    call_name: str
    parameters: list[Variable]
    returned: Variable | None


def signatures(problem: Problem, source: str = "") -> list[Signature]:
    """A design class's constructor comes first. With no Java stub, `source` stands in for one."""
    interface = interface_of(problem)
    declared = list(members(GRAMMAR.parse(problem.stubs.get(SLUG, source)), interface.type_name))
    return [
        _signature(method, name or declared_name(problem, SLUG, method), declared)
        for method, name in _methods(interface)
    ]


def derived_signatures(interface: Interface) -> list[Signature]:
    return [_signature(it, name or it.call_name, []) for it, name in _methods(interface)]


def class_text(interface: Interface, methods: list[Signature], body: str = "") -> str:
    path = "languages/java/templates/stub.java.j2"
    return render(path, interface=interface, methods=methods, body=body)


def calls_text(problem: Problem, source: str = "", checks: list[str] | None = None) -> str:
    """A class that calls the solution: for the judge's driver, or with `checks` for the tests."""
    return render(
        "languages/java/templates/calls.java.j2",
        interface=interface_of(problem),
        methods=signatures(problem, source),
        checks=checks,
    )


def _methods(interface: Interface) -> Iterator[tuple[Method, str | None]]:
    if interface.constructor:
        yield interface.constructor, interface.type_name
    yield from ((method, None) for method in interface.methods)


def _signature(method: Method, name: str, declared: list[Node]) -> Signature:
    """Nothing of a stub is copied but its choices of list or array, and of `int` or `long`."""
    types = [each.type for each in method.parameters]
    spelled, returns = [""] * len(types), ""
    for node in reversed(declared):
        listed = node.child_by_field_name("parameters")
        given = [it for it in syntax.walk(listed or node) if it.type == "formal_parameter"]
        if field(node, "name") == name and len(given) == len(types):
            spelled, returns = [field(it, "type") for it in given], field(node, "type")
    parameters = [
        Variable(_variable(each.name), _spelling(each.type, text), each.type.kind)
        for each, text in zip(method.parameters, spelled, strict=True)
    ]
    answer = method.returns
    returned = Variable("returned", _spelling(answer, returns), answer.kind) if answer else None
    return Signature(name, method.call_name, parameters, returned)


def _variable(rust_name: str) -> str:
    """With an underscore if it is one of Java's keywords, or a name that the calls use."""
    name = camel_case(rust_name) or "value"
    return name + "_" * bool(_TAKEN.fullmatch(name))


def _spelling(value_type: ValueType, declared: str, is_boxed: bool = False) -> str:
    if value_type.item is None:
        # The `widened` build's interface has 64 bits throughout, but its signatures stay the same.
        is_narrow = value_type.kind == "i64" and declared in ("int", "Integer")
        name = "int" if is_narrow else _TYPES[value_type.kind]
        return _BOXES.get(name, name[0].upper() + name[1:]) if is_boxed else name
    if listed := re.fullmatch(r"List\s*<\s*(.*?)\s*>", declared):
        return f"List<{_spelling(value_type.item, listed[1], is_boxed=True)}>"
    return _spelling(value_type.item, declared.removesuffix("[]").strip()) + "[]"
