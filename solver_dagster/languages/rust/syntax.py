"""Rust source as a tree-sitter syntax tree, and any text as a literal that stays text."""

import time
from collections.abc import Iterator

import tree_sitter_rust
from tree_sitter import Language, Node, Parser, Point

from solver_dagster.core.errors import BadInput

_RUST = Language(tree_sitter_rust.language())
_MAX_CPU_SECONDS = 1
_CHUNK_BYTES = 256
_RESERVED = """
    abstract as async await become box break const continue crate do dyn else enum extern false
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return
    self static struct super trait true try type typeof unsafe unsized use virtual where while yield
"""

_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


class TooSlowToParse(BadInput):
    reason = "too_slow_to_parse"


def parse(source: str) -> Node:
    encoded = source.encode()
    _rehearse(encoded)
    return Parser(_RUST).parse(encoded).root_node


def _rehearse(source: bytes) -> None:
    """Some broken text takes quadratic time, and only a parse that is fed in chunks can be stopped.

    Its tree is not kept, because each node's text would have to be read in chunks too.
    """
    deadline = time.thread_time() + _MAX_CPU_SECONDS

    def read(offset: int, _: Point) -> bytes:
        return source[offset : offset + _CHUNK_BYTES] if time.thread_time() < deadline else b""

    Parser(_RUST).parse(read)
    if time.thread_time() >= deadline:
        raise TooSlowToParse(
            f"The Rust source takes more than {_MAX_CPU_SECONDS} s to parse. Close its strings, "
            "comments and brackets, or shorten it."
        )


def is_keyword(word: str) -> bool:
    return word in _RESERVED.split()


def text(node: Node | None) -> str:
    return node.text.decode() if node is not None and node.text is not None else ""


def walk(root: Node) -> Iterator[Node]:
    """Every node in source order, without recursion, since a source can nest to any depth."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.children))


def string_literal(text: str) -> str:
    return _quoted(text, '"')


def char_literal(character: str) -> str:
    if len(character) != 1:
        raise ValueError(f"a Rust char is one character, not {character!r}")
    return _quoted(character, "'")


def _quoted(text: str, quote: str) -> str:
    return quote + "".join(_escaped(character, quote) for character in text) + quote


def _escaped(character: str, quote: str) -> str:
    """Only ASCII is written as it is: rustc and Clippy refuse invisible and directional marks."""
    if character == quote:
        return f"\\{quote}"
    if character in _ESCAPES:
        return _ESCAPES[character]
    if " " <= character <= "~":
        return character
    if "\ud800" <= character <= "\udfff":
        raise ValueError("Rust text cannot hold half of a surrogate pair")
    return f"\\u{{{ord(character):x}}}"
