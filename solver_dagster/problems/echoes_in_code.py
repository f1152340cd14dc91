"""Code without its echoes of the statement. Only comments and string literals are touched."""

import io
import tokenize
from collections.abc import Callable, Collection
from itertools import accumulate
from typing import NamedTuple

from tree_sitter import Node

from solver_dagster.core import syntax
from solver_dagster.problems.echoes import Echoes, Span, omitting

_PLAIN_TEXT = r"""(?:(?![\\{}%"'])[\W\d_])*"""
_REST_OF_A_COMMENT_LINE = r"(?:(?![\n*/#])[\W\d_])*"


class Prose(NamedTuple):
    """Where a source has its comments and the insides of its string literals."""

    comments: list[Span]
    literals: list[Span]


def python_without_echoes(source: str, echoes: Echoes) -> str:
    try:
        return code_without_echoes(source, echoes, _prose_in_python)
    except (SyntaxError, tokenize.TokenError):
        return echoes.cut_from(source)


def code_without_echoes(source: str, echoes: Echoes, find_prose: Callable[[str], Prose]) -> str:
    """A comment keeps its lines, so that the compiler's line numbers are those of the source."""
    while True:  # What is cut can bring two halves of another echo together.
        comments, literals = find_prose(source)
        if words := echoes.words_in(source, literals):
            source = omitting(source, words, across=_PLAIN_TEXT)
        elif words := echoes.words_in(source, comments):
            source = omitting(source, words, across=_REST_OF_A_COMMENT_LINE)
        else:
            return source


def prose_in_tree(
    root: Node, source: str, comments: Collection[str], contents: Collection[str]
) -> Prose:
    """`comments` and `contents` are the grammar's types for comments and the insides of strings."""
    prose, encoded = Prose([], []), source.encode()
    read_to = start = 0
    for node in syntax.walk(root):
        is_comment = node.type in comments
        if (is_comment or node.type in contents) and node.start_byte >= read_to:
            start += len(encoded[read_to : node.start_byte].decode())
            text = syntax.text(node)
            spans = prose.comments if is_comment else prose.literals
            spans.append(Span(start, start + len(text.rstrip("\r\n"))))
            read_to, start = node.end_byte, start + len(text)
    return prose


def _prose_in_python(source: str) -> Prose:
    prose, lines = Prose([], []), io.StringIO(source).readlines()
    line_starts = [0, *accumulate(map(len, lines)), len(source)]
    for token in tokenize.generate_tokens(iter([*lines, ""]).__next__):
        start, end = (line_starts[row - 1] + column for row, column in (token.start, token.end))
        if token.type == tokenize.COMMENT:
            prose.comments.append(Span(start, end))
        elif token.type == tokenize.STRING:
            prose.literals.append(Span(source.index(token.string[-1], start), end))
        elif tokenize.tok_name[token.type] == "FSTRING_MIDDLE":
            prose.literals.append(Span(start, end))
    return prose
