"""From a candidate's source to the module that is judged and published."""

from collections.abc import Iterator

from tree_sitter import Node

from solver_dagster.core import syntax
from solver_dagster.core.syntax import Edit, apply_edits
from solver_dagster.languages.rust import grammar
from solver_dagster.languages.rust.gates.tidying import product_tests
from solver_dagster.languages.rust.items import COMMENTS
from solver_dagster.languages.rust.prelude import missing_definitions
from solver_dagster.languages.rust.tokens import Tokens
from solver_dagster.problems.problem import Problem

_GATE_SWITCHES = frozenset({"allow", "expect", "warn", "deny", "forbid", "rustfmt"})
_CODE_IN_MARKDOWN = ("```", "~~~", "    ", "\t")


def disarmed(source: str) -> str:
    """Without what would get around a gate, or run on a reader's machine unchecked."""
    root = grammar.parse(source)
    return apply_edits(source, [*_gate_switches(root, source.encode()), *doctests(root)])


def completed(problem: Problem, source: str) -> str:
    """With whatever LeetCode would have defined around it, below its imports."""
    at = 0
    for node in grammar.parse(source).children:
        is_inner_doc = node.type in COMMENTS and node.child_by_field_name("inner") is not None
        if is_inner_doc or node.type in ("inner_attribute_item", "use_declaration"):
            at = node.end_byte
        elif node.type not in COMMENTS:
            break
    missing = missing_definitions(problem, source).strip()
    return apply_edits(source, [Edit(at, at, f"\n\n{missing}\n\n")]) if missing else source


def with_tests(source: str, tests: str) -> str:
    return f"{without_product_tests(source).strip()}\n\n{tests.strip()}\n"


def without_product_tests(module: str) -> str:
    tests = product_tests(module)
    return apply_edits(module, [tests.removal]).rstrip() + "\n" if tests else module


def doctests(root: Node) -> Iterator[Edit]:
    """Edits that make plain comments of the doc comments in which rustdoc could find code.

    `cargo test` runs such code, and no gate has seen it.
    """
    for run in _doc_comments(root):
        texts = [syntax.text(comment) for comment in run]
        is_block = any(comment.type == "block_comment" for comment in run)
        if is_block or any(mark in text for text in texts for mark in _CODE_IN_MARKDOWN):
            for comment, text in zip(run, texts, strict=True):
                gap = "" if text[3:4].isspace() else " "
                yield Edit(comment.start_byte + 2, comment.start_byte + 3, gap)


def _doc_comments(root: Node) -> list[list[Node]]:
    """Grouped into runs on consecutive lines."""
    runs: list[list[Node]] = []
    for node in syntax.walk(root):
        if node.type in COMMENTS and _is_doc(syntax.text(node)):
            if runs and node.start_point[0] <= runs[-1][-1].start_point[0] + 1:
                runs[-1].append(node)
            else:
                runs.append([node])
    return runs


def _is_doc(comment: str) -> bool:
    opens_like_one = comment.startswith(("///", "//!", "/**", "/*!"))
    return opens_like_one and not comment.startswith(("////", "/***", "/**/"))


def _gate_switches(root: Node, source: bytes) -> Iterator[Edit]:
    """Lint levels and `rustfmt::skip`, also in macros, where attributes are only tokens."""
    tokens = Tokens(root)
    removed_to = 0
    for at, token in enumerate(tokens):
        opening = tokens.attribute_opening(at)
        if opening and at >= removed_to and tokens[opening + 1].name in _GATE_SWITCHES:
            removed_to = tokens.end_of_group(opening)
            end = max(tokens[removed_to].offset + 1, token.offset)
            # Its line goes with it: Clippy minds an empty one between an attribute and its item.
            yield Edit(token.offset, end + source.startswith(b"\n", end), " ")
