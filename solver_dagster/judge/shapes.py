"""An interface, in the terms that generated Rust needs."""

from collections.abc import Iterator

from solver_dagster.core.errors import BadInput
from solver_dagster.problems.interface import Interface, Kind, Method, ValueType
from solver_dagster.problems.problem import Problem

_TREE = "Option<Rc<RefCell<TreeNode>>>"
_SPELLINGS: dict[Kind, str] = {
    "string": "String",
    "list": "Option<Box<ListNode>>",
    "tree": _TREE,
    "node": _TREE,
}
_DEFINITIONS: dict[Kind, str] = {"list": "ListNode", "tree": "TreeNode", "node": "TreeNode"}
BORROWS = {"value": "", "ref": "&", "mut_ref": "&mut "}


def interface_of(problem: Problem) -> Interface:
    if problem.unsupported or problem.interface is None:
        why = problem.unsupported.detail if problem.unsupported else "it has no Rust stub"
        raise BadInput(f"{problem.id} cannot be judged: {why}", reason="unsupported_problem")
    return problem.interface


def rust_type(value_type: ValueType | None) -> str:
    if value_type is None:
        return "()"
    if value_type.item:
        return f"Vec<{rust_type(value_type.item)}>"
    return _SPELLINGS.get(value_type.kind, value_type.kind)


def innermost(value_type: ValueType) -> Kind:
    return innermost(value_type.item) if value_type.item else value_type.kind


def node_types(interface: Interface) -> list[str]:
    """The types, such as `TreeNode`, that the interface uses and LeetCode defines."""
    kinds = {innermost(value_type) for value_type in _value_types(interface)}
    return sorted({_DEFINITIONS[kind] for kind in kinds & _DEFINITIONS.keys()})


def first_tree(method: Method) -> int:
    """Which parameter holds the nodes that are given by value."""
    return [parameter.type.kind for parameter in method.parameters].index("tree")


def variable(index: int) -> str:
    return f"argument_{index + 1}"


def passed(method: Method) -> str:
    """The variables of all its parameters, each borrowed as the method wants it."""
    borrows = (BORROWS[parameter.passing] for parameter in method.parameters)
    return ", ".join(borrow + variable(index) for index, borrow in enumerate(borrows))


def _value_types(interface: Interface) -> Iterator[ValueType]:
    for method in filter(None, (interface.constructor, *interface.methods)):
        yield from (parameter.type for parameter in method.parameters)
        if method.returns:
            yield method.returns
