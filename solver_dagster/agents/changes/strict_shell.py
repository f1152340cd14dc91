"""Running a command line so that no part of it can fail unseen.

Bash's `-e` and `pipefail` are not enough. They overlook `a && b; c` and `! a | b`, and they fail
`a | head` whenever `head` stops reading first.
"""

import re
import shlex
from collections.abc import Iterator
from itertools import pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

NOT_FOUND = ": no such program in the sandbox"

# All on one line, so that bash's messages give the command's own line numbers. Under `pipefail`,
# only `!` or `if` can make a success of a pipe in which an earlier part failed.
_PRELUDE = (
    "exec 9>&2; "
    f'command_not_found_handle() {{ echo "$1{NOT_FOUND}" >&9; return 127; }}; '
    "trap '[[ \"$? ${PIPESTATUS[*]}\" != 0\\ *[1-9]*\\ * ]] || exit 1' DEBUG EXIT; "
)
_STOP_IF_FAILED = "case $? in 0) ;; *) exit ;; esac; "
_READ_TO_THE_END = " { cat || cat >/dev/null; } 2>/dev/null |"
_SEQUENCES = ("program", "subshell", "compound_statement", "do_group")
_IS_A_CONDITION = re.compile(rb"&&.*\b(exit|return|continue|break)\b", re.DOTALL)


def strictly(command: str) -> str:
    """A line for /bin/sh that runs `command` in bash, and fails if any part of it fails."""
    source = command.encode()
    root = Parser(Language(tree_sitter_bash.language())).parse(source).root_node
    for position, addition in sorted(() if root.has_error else _additions(root), reverse=True):
        source = source[:position] + addition.encode() + source[position:]
    return f"exec bash -eT -o pipefail -c {shlex.quote(_PRELUDE + source.decode())}"


def _additions(root: Node) -> Iterator[tuple[int, str]]:
    pending = [root]
    while pending:
        node = pending.pop()
        pending += node.children
        if node.type == "pipeline":
            pipes = (part for part in node.children if part.type in ("|", "|&"))
            yield from ((pipe.end_byte, _READ_TO_THE_END) for pipe in pipes)
        elif node.type in _SEQUENCES and not (node.text or b"").startswith(b"(("):
            parts = [it for it in node.children if it.is_named or it.type == "done"]
            for before, after in pairwise(it for it in parts if it.type != "comment"):
                if not _IS_A_CONDITION.search(before.text or b""):  # As `grep BAD f && exit 1`.
                    yield after.start_byte, _STOP_IF_FAILED
            if node.type == "subshell":  # It has no trap on exit to look at its last pipe.
                yield node.end_byte - 1, f"\n{_STOP_IF_FAILED}"
