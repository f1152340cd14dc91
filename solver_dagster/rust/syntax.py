"""Rust source as a tree-sitter syntax tree."""

from collections.abc import Iterator

import tree_sitter_rust
from tree_sitter import Language, Node, Parser

_RUST = Language(tree_sitter_rust.language())


def parse(source: str) -> Node:
    return Parser(_RUST).parse(source.encode()).root_node


def text(node: Node | None) -> str:
    return node.text.decode() if node is not None and node.text is not None else ""


def walk(root: Node) -> Iterator[Node]:
    """Every node in source order, without recursion, since a source can nest to any depth."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.children))
