"""What a user pastes into LeetCode: the module without what LeetCode defines, or its tests."""

from solver_dagster.core.syntax import Edit, apply_edits
from solver_dagster.languages.gate import Gate
from solver_dagster.languages.rust import grammar
from solver_dagster.languages.rust.gates.scratch_crate import ScratchCrate, complaint
from solver_dagster.languages.rust.gates.tidying import rustfmt
from solver_dagster.languages.rust.items import COMMENTS, test_only_items
from solver_dagster.languages.rust.prelude import missing_definitions, provided_items
from solver_dagster.problems.problem import Problem


def make_snippet(crate: ScratchCrate, problem: Problem, module: str) -> tuple[str, Gate]:
    root = grammar.parse(module)
    removals = [item.removal for item in [*test_only_items(root), *provided_items(problem, module)]]
    # LeetCode puts its own code above the snippet, where an inner attribute may not follow.
    removals += [
        Edit(node.start_byte, node.end_byte)
        for node in root.children
        if node.type == "inner_attribute_item"
        or (node.type in COMMENTS and node.child_by_field_name("inner"))
    ]
    snippet = apply_edits(module, removals).lstrip()
    # What is left was formatted with the module, so one pass closes the gaps.
    if (formatted := rustfmt(crate, snippet)).succeeded:
        snippet = formatted.stdout
    return snippet, _prove(crate, problem, snippet)


def _prove(crate: ScratchCrate, problem: Problem, snippet: str) -> Gate:
    with crate.holding(f"{snippet}\n{missing_definitions(problem, snippet)}") as folder:
        flags = ["--crate-type=lib", "--emit=metadata", "--cap-lints=allow"]
        finished = crate.compile("rustc", folder, flags)
    if finished.succeeded:
        return Gate.passed("snippet", "compiles against LeetCode's definitions")
    return Gate.failed(
        "snippet",
        "The solution does not compile with LeetCode's own definitions in place of the module's. "
        "Do not rely on fields or derived traits that the stub does not show.\n"
        + complaint("rustc", finished),
    )
