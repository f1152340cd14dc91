"""Any text as a Rust literal, so that it stays text inside generated source."""

_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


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
