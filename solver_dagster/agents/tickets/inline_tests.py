"""Tests that share a file with code: Rust's, which can be exchanged, and doc tests."""

import re
from collections.abc import Iterator, Mapping

import tree_sitter_rust
from tree_sitter import Node

from solver_dagster.core.syntax import Grammar, text

_GRAMMAR = Grammar("Rust", tree_sitter_rust.language())
_FOR_TESTS = re.compile(r"#\[\s*(cfg\s*\(\s*(all\s*\(\s*)?test\b|(\w+::)*(rs)?test(_case)?\b)")
_BEFORE_AN_ITEM = ("attribute_item", "line_comment", "block_comment")
_DOC_TEST = re.compile(
    r"^[ \t]*//[/!]\s*```(?s:.*?)^[ \t]*//[/!]\s*```|^[ \t]*>>>.*(?:\n[ \t]*(?!\"\"\"|''')\S.*)*",
    re.MULTILINE,
)


def split_tests(source: str) -> tuple[str, dict[str, str]]:
    """The code, and the items that only tests compile, by the module or block that holds them."""
    encoded, tests, cuts = source.encode(), dict[str, str](), []
    for name, body in _bodies(_GRAMMAR.parse(source)):
        start, is_test = body.start_byte + 1 if name else 0, False
        for item in body.named_children:
            if item.type in _BEFORE_AN_ITEM:
                is_test = is_test or bool(_FOR_TESTS.match(text(item)))
                continue
            if is_test:
                piece = encoded[start : item.end_byte].decode()
                tests[name] = tests.get(name, "") + (piece if start else f"\n\n{piece}")
                cuts.append((start, item.end_byte))
            start, is_test = item.end_byte, False
    for start, end in sorted(cuts, reverse=True):
        encoded = encoded[:start] + encoded[end:]
    return encoded.decode(), tests


def join_tests(code: str, tests: Mapping[str, str]) -> str:
    """Each goes last in its block, as rustfmt would leave it, unless that block is gone."""
    encoded, ends = code.encode(), {}
    for name, body in _bodies(_GRAMMAR.parse(code)):
        inside = encoded[: body.end_byte - 1] if name else encoded
        ends[name] = len(inside.rstrip())
    for name in sorted(ends.keys() & tests.keys(), key=ends.__getitem__, reverse=True):
        encoded = encoded[: ends[name]] + tests[name].encode() + encoded[ends[name] :]
    return encoded.decode().lstrip("\n")


def doc_tests(source: str) -> set[str]:
    """The examples in the documentation of Rust or Python code."""
    return {" ".join(example.split()) for example in _DOC_TEST.findall(source)}


def _bodies(root: Node) -> Iterator[tuple[str, Node]]:
    """The file, and each `mod` and `impl` block in it that is not itself for tests."""
    pending = [("", root)]
    while pending:
        yield (found := pending.pop())
        is_test = False
        for item in found[1].named_children:
            if item.type in _BEFORE_AN_ITEM:
                is_test = is_test or bool(_FOR_TESTS.match(text(item)))
                continue
            body = item.child_by_field_name("body")
            if body and item.type in ("mod_item", "impl_item") and not is_test:
                pending.append((f"{found[0]}/{text(item).partition('{')[0].strip()}", body))
            is_test = False
