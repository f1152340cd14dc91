"""Counters in a source's own text, for the `counting` build of a language with C's statements.

They tell the lines that ran and the path of each case, with any compiler and no coverage tool.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from tree_sitter import Node

from solver_dagster.core.sandbox import MIB, read_result
from solver_dagster.core.syntax import Edit, apply_edits, walk

_BLOCKS = ("compound_statement", "block")
_CASES = ("case_statement", "switch_block_statement_group")
_HEADS = {
    "if_statement": ("consequence", "alternative"),
    "for_statement": ("body",),
    "for_range_loop": ("body",),
    "enhanced_for_statement": ("body",),
    "while_statement": ("body",),
    "do_statement": ("body",),
}


def with_counters(source: str, root: Node, counter: str) -> tuple[str, list[int]]:
    """The source with a counter before each statement, and the line of each counter.

    `counter` is a statement with `{}` for the counter's index. No line moves.
    """
    lines, edits = list[int](), list[Edit]()
    for statement, needs_braces in _statements(root):
        count, start, end = counter.format(len(lines)), statement.start_byte, statement.end_byte
        lines.append(statement.start_point.row + 1)
        edits.append(Edit(start, start, "{" * needs_braces + count))
        if needs_braces:  # First, since the next statement may begin where this one ends.
            edits.insert(0, Edit(end, end, "}"))
    return apply_edits(source, edits), lines


def lines_not_run(folder: Path, lines: list[int]) -> list[int]:
    """The lines on which no counter rose. A driver lists those that did in the file `reached`."""
    reached = set(map(int, re.findall(rb"\d{1,9}", read_result(folder, "reached", MIB))))
    return sorted({*lines} - {line for index, line in enumerate(lines) if index in reached})


def _statements(root: Node) -> Iterator[tuple[Node, bool]]:
    """Each statement, and whether it stands alone under an `if`, an `else` or a loop."""
    for node in walk(root):
        if node.type in _BLOCKS + _CASES:
            yield from ((child, False) for child in node.named_children if _is_statement(child))
        for field in _HEADS.get(node.type, ()):
            body = node.child_by_field_name(field)
            if body and body.type == "else_clause":
                body = body.children[-1]
            if body and body.type not in _BLOCKS:
                yield body, True


def _is_statement(node: Node) -> bool:
    return node.type.endswith(("_statement", "_loop")) and node.type not in _CASES
