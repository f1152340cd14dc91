"""The leaves of a syntax tree, which read the same in code, in macros and around syntax errors."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from solver_dagster.core import syntax
from solver_dagster.languages.rust.items import COMMENTS

OPENING = frozenset("([{")
CLOSING = frozenset(")]}")

_LITERALS = ("string_literal", "raw_string_literal", "char_literal")
_SPACES = " \t\n\r\v\f\x85\u200e\u200f\u2028\u2029\ufeff"


class Token(NamedTuple):
    text: str
    line: int
    offset: int

    @property
    def name(self) -> str:
        """`r#fs` names the same thing as `fs`, but `r#unsafe` is not the keyword."""
        return self.text.removeprefix("r#")


class Tokens:
    """Without comments. Reading past either end gives an empty token."""

    def __init__(self, root: Node) -> None:
        self._tokens = [token for token in _leaves(root) if token.text]

    def __iter__(self) -> Iterator[Token]:
        return iter(self._tokens)

    def __getitem__(self, index: int) -> Token:
        return self._tokens[index] if 0 <= index < len(self._tokens) else Token("", 0, 0)

    def texts(self, start: int, count: int) -> list[str]:
        return [token.text for token in self._tokens[start : start + count]]

    def attribute_opening(self, at: int) -> int | None:
        """The index of the `[`, if an attribute begins here."""
        opening = at + 1 + (self[at + 1].text == "!")
        return opening if self[at].text == "#" and self[opening].text == "[" else None

    def end_of_group(self, opening: int) -> int:
        """The index of the bracket that closes this one, or the end if none does."""
        depth = 0
        for index in range(opening, len(self._tokens)):
            depth += (self[index].text in OPENING) - (self[index].text in CLOSING)
            if depth == 0:
                return index
        return len(self._tokens)


def _leaves(root: Node) -> Iterator[Token]:
    source, offset = root.text or b"", root.start_byte
    read_to = offset
    pending = [root]
    while pending:
        node = pending.pop()
        if node.child_count and node.type not in COMMENTS + _LITERALS:
            pending.extend(reversed(node.children))
            continue
        line = node.start_point[0] + 1
        # The separator of a macro's repetition is in no leaf.
        gap = source[read_to - offset : node.start_byte - offset]
        yield Token(gap.decode().strip(_SPACES), line, read_to)
        read_to = node.end_byte
        if node.type == "macro_rules!":  # One leaf here, but two inside another macro.
            yield Token("macro_rules", line, node.start_byte)
            yield Token("!", line, node.end_byte - 1)
        elif node.type not in COMMENTS:
            text = '""' if node.type in _LITERALS else syntax.text(node).strip(_SPACES)
            yield Token(text, line, node.start_byte)
