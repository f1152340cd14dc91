"""Rust source as a tree-sitter syntax tree, and any text as a literal that stays text."""

from functools import lru_cache

import tree_sitter_rust

from solver_dagster.core.syntax import Grammar

# The gates read the same text many times over.
parse = lru_cache(maxsize=4)(Grammar("Rust", tree_sitter_rust.language()).parse)

_RESERVED = """
    abstract as async await become box break const continue crate do dyn else enum extern false
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return
    self static struct super trait true try type typeof unsafe unsized use virtual where while yield
"""

_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def is_keyword(word: str) -> bool:
    return word in _RESERVED.split()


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
