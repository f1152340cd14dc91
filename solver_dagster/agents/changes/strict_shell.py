"""Running a command line so that no part of it can fail unseen.

Bash's `-e` and `pipefail` are not enough. They overlook `a && b; c` and `! a | b`, and they fail
`a | head` whenever `head` stops reading first.
"""

import shlex
from collections.abc import Iterator
from itertools import pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from solver_dagster.core.syntax import walk

NOT_FOUND = ": no such program in the sandbox"

# All on one line, so that bash's messages give the command's own line numbers. Under `pipefail`,
# only `!` or `if` can make a success of a pipe in which an earlier part failed.
_PRELUDE = (
    "exec 9>&2; shopt -s inherit_errexit; "
    f'command_not_found_handle() {{ echo "$1{NOT_FOUND}" >&9; return 127; }}; '
    "trap '[[ \"$? ${PIPESTATUS[*]}\" != 0\\ *[1-9]*\\ * ]] || exit 1' DEBUG; "
)
_STOP_IF_FAILED = "case $? in 0) ;; *) exit ;; esac; "
_READ_TO_THE_END = " { cat || head -c 50000000 >/dev/null; } 2>/dev/null |"  # `yes` has no end.
_SEQUENCES = (
    *("program", "subshell", "compound_statement", "do_group"),
    *("if_statement", "elif_clause", "else_clause", "case_item"),
)
_JUMPS = (b"exit", b"return", b"continue", b"break")


def strictly(command: str) -> str:
    """A line for /bin/sh that runs `command` in bash, and fails if any part of it fails."""
    source = command.encode()
    root = Parser(Language(tree_sitter_bash.language())).parse(source).root_node
    for position, addition in sorted(() if root.has_error else _additions(root), reverse=True):
        source = source[:position] + addition.encode() + source[position:]
    return f"exec bash -eT -o pipefail -c {shlex.quote(_PRELUDE + source.decode())}"


def _additions(root: Node) -> Iterator[tuple[int, str]]:
    for node in walk(root):
        if node.type == "pipeline":
            pipes = (part for part in node.children if part.type in ("|", "|&"))
            yield from ((pipe.end_byte, _READ_TO_THE_END) for pipe in pipes)
        elif node.type in _SEQUENCES and not (node.text or b"").startswith(b"(("):
            for before, after in pairwise(
                it for it in node.children if it.type not in (";", "comment")
            ):
                is_next = after.type == "done" or (
                    after.is_named and not after.type.endswith("_clause")
                )
                if before.is_named and is_next and not _is_a_condition(before):
                    yield after.start_byte, _STOP_IF_FAILED
            if node.type in ("program", "subshell"):  # The trap looks at its last pipe too.
                yield node.end_byte - (node.type == "subshell"), f"\n{_STOP_IF_FAILED}"


def _is_a_condition(statement: Node) -> bool:
    """As in `grep BAD log && exit 1`, where the first part is meant to fail."""
    jumps = (it for it in walk(statement) if it.type == "command_name" and it.text in _JUMPS)
    return b"&&" in (statement.text or b"") and any(jumps)
