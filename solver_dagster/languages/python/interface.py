"""A problem's interface in Python's names and types."""

import keyword
from typing import Any

from solver_dagster.core.errors import BadInput
from solver_dagster.languages.base.stubs import camel_case, declared_name
from solver_dagster.problems.interface import Interface, Method, ValueType
from solver_dagster.problems.problem import Problem, interface_of

SLUG = "python3"

_TYPES = {
    "f64": "float",
    "bool": "bool",
    "char": "str",
    "string": "str",
    "list": "ListNode",
    "tree": "TreeNode",
    "node": "node",
}
_ANNOTATIONS = {"list": "Optional[ListNode]", "tree": "Optional[TreeNode]", "node": "TreeNode"}


def named_methods(problem: Problem) -> dict[str, Method]:
    interface = interface_of(problem)
    if interface.constructor:
        return derived_methods(interface)
    return {declared_name(problem, SLUG, interface.methods[0]): interface.methods[0]}


def derived_methods(interface: Interface) -> dict[str, Method]:
    constructor = {"__init__": interface.constructor} if interface.constructor else {}
    return constructor | {method.call_name: method for method in interface.methods}


def caller_arguments(problem: Problem) -> dict[str, Any]:
    """Those of `Caller` in `runtime/support/calls.py`, after the class."""
    methods = {
        name: ([_type(it.type) for it in each.parameters], each.returns and _type(each.returns))
        for name, each in named_methods(problem).items()
    }
    if in_place := interface_of(problem).in_place:
        return {"methods": methods, "changed": in_place.parameter, "first_k": in_place.first_k}
    return {"methods": methods}


def stub(interface: Interface, methods: dict[str, Method], body: str) -> str:
    functions = []
    for name, method in methods.items():
        parameters = [
            f", {_parameter(each.name)}: {_annotation(each.type)}" for each in method.parameters
        ]
        returns = "" if name == "__init__" else f" -> {_annotation(method.returns)}"
        head = f"def {_identifier(name)}(self{''.join(parameters)}){returns}:"
        functions.append(f"    {head}\n        {body}\n")
    return f"class {_identifier(interface.type_name)}:\n" + "\n".join(functions)


def _identifier(name: str) -> str:
    if not name.isidentifier() or keyword.iskeyword(name):
        raise BadInput(f"{name!r} cannot be a name in Python", reason="unsupported_problem")
    return name


def _parameter(name: str) -> str:
    name = camel_case(name)
    return _identifier(name + "_" * (keyword.iskeyword(name) or name == "self"))


def _type(value: ValueType) -> str:
    return f"list[{_type(value.item)}]" if value.item else _TYPES.get(value.kind, "int")


def _annotation(value: ValueType | None) -> str:
    if value is None:
        return "None"
    if value.item:
        return f"List[{_annotation(value.item)}]"
    return _ANNOTATIONS.get(value.kind) or _type(value)
