"""Source code as a tree-sitter syntax tree, parsed in bounded time, and edits to its text."""

import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Language, Node, Parser, Point

from solver_dagster.core.errors import BadInput

_MAX_CPU_SECONDS = 1
_CHUNK_BYTES = 256


class TooSlowToParse(BadInput):
    reason = "too_slow_to_parse"


class Grammar:
    """`compiled` is what a grammar's package, `tree_sitter_<name>`, returns from `language()`."""

    def __init__(self, title: str, compiled: object) -> None:
        self._title, self._language = title, Language(compiled)

    def parse(self, source: str) -> Node:
        encoded = source.encode()
        self._check_parse_time(encoded)
        return Parser(self._language).parse(encoded).root_node

    def _check_parse_time(self, source: bytes) -> None:
        """Some broken text takes quadratic time, and only a parse fed in chunks can be stopped.

        Its tree is not kept, because each node's text would have to be read in chunks too.
        """
        deadline = time.thread_time() + _MAX_CPU_SECONDS

        def read(offset: int, _: Point) -> bytes:
            return source[offset : offset + _CHUNK_BYTES] if time.thread_time() < deadline else b""

        Parser(self._language).parse(read)
        if time.thread_time() >= deadline:
            raise TooSlowToParse(
                f"The {self._title} source takes more than {_MAX_CPU_SECONDS} s to parse. Close "
                "its strings, comments and brackets, or shorten it."
            )


def text(node: Node | None) -> str:
    return node.text.decode() if node is not None and node.text is not None else ""


def walk(root: Node) -> Iterator[Node]:
    """Every node in source order, without recursion, since a source can nest to any depth."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.children))


class Edit(NamedTuple):
    """Offsets count bytes, as those of tree-sitter and of compilers do."""

    start: int
    end: int
    replacement: str = ""


def apply_edits(source: str, edits: Iterable[Edit]) -> str:
    """An edit that begins inside an earlier one is left out."""
    original, pieces, copied_to = source.encode(), [], 0
    for start, end, replacement in sorted(edits, key=lambda edit: edit.start):
        if start >= copied_to:
            pieces += [original[copied_to:start], replacement.encode()]
            copied_to = end
    return b"".join([*pieces, original[copied_to:]]).decode()
