"""Names as LeetCode spells them outside Rust. The interface has only Rust's spelling."""

import re

from solver_dagster.problems.interface import Method
from solver_dagster.problems.problem import Problem, interface_of

_NODE_CLASSES = {"list": "ListNode", "tree": "TreeNode", "node": "TreeNode"}
_DECLARED = re.compile(r"^[^#*/\n]*\*?[^#*/\n]*?\b([A-Za-z]\w*)[ \t]*\(", re.MULTILINE | re.ASCII)
_COMMENT = re.compile(r'/\*.*?\*/|""".*?"""', re.DOTALL)


def camel_case(name: str) -> str:
    first, *others = name.removeprefix("r#").split("_")
    return first + "".join(word.capitalize() for word in others)


def declared_name(problem: Problem, leetcode_slug: str, method: Method) -> str:
    """The method's name in a language's stub: Rust's `is_valid_bst` is `isValidBST` there."""
    names = _DECLARED.findall(_COMMENT.sub("", problem.stubs.get(leetcode_slug, "")))
    alike = [name for name in names if _folded(name) == _folded(method.call_name)]
    if interface_of(problem).constructor is None:
        return str(next(iter(alike or names[-1:]), method.call_name))
    return method.call_name if method.call_name in alike or not alike else str(alike[-1])


def node_classes(problem: Problem) -> set[str]:
    """The classes that LeetCode defines for this problem."""
    kinds = problem.interface.kinds if problem.interface else ()
    return {_NODE_CLASSES[kind] for kind in kinds if kind in _NODE_CLASSES}


def _folded(name: str) -> str:
    return name.replace("_", "").lower()
