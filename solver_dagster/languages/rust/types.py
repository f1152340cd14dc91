"""An interface's types and arguments, as generated Rust spells them."""

from solver_dagster.problems.interface import Interface, Kind, Method, ValueType

_TREE = "Option<Rc<RefCell<TreeNode>>>"
_SPELLINGS: dict[Kind, str] = {
    "string": "String",
    "list": "Option<Box<ListNode>>",
    "tree": _TREE,
    "node": _TREE,
}
_DEFINITIONS: dict[Kind, str] = {"list": "ListNode", "tree": "TreeNode", "node": "TreeNode"}
BORROWS = {"value": "", "ref": "&", "mut_ref": "&mut "}


def rust_type(value_type: ValueType | None) -> str:
    if value_type is None:
        return "()"
    if value_type.item:
        return f"Vec<{rust_type(value_type.item)}>"
    return _SPELLINGS.get(value_type.kind, value_type.kind)


def node_types(interface: Interface) -> list[str]:
    """The types, such as `TreeNode`, that the interface uses and LeetCode defines."""
    return sorted({_DEFINITIONS[kind] for kind in interface.kinds & _DEFINITIONS.keys()})


def first_tree(method: Method) -> int:
    """Which parameter holds the nodes that are given by value."""
    return [parameter.type.kind for parameter in method.parameters].index("tree")


def variable(index: int) -> str:
    return f"argument_{index + 1}"


def passed(method: Method) -> str:
    """The variables of all its parameters, each borrowed as the method wants it."""
    borrows = (BORROWS[parameter.passing] for parameter in method.parameters)
    return ", ".join(borrow + variable(index) for index, borrow in enumerate(borrows))
