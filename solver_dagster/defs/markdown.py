"""Markdown in the sizes that Dagster's UI shows with no click."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import dagster as dg

from solver_dagster.core.config.secrets import redact
from solver_dagster.core.markdown import block, inline, prose
from solver_dagster.core.markdown import code as fence
from solver_dagster.core.text import visible

Metadata = dict[str, Any]

_SHOWN_INLINE = 999  # Dagster puts longer Markdown behind a link.
_COLUMNS = 56  # What the narrowest panel shows of a fenced block, at 1280 px.
_WORD_COLUMNS, _LABEL_COLUMNS = 40, 18
_MAY_BREAK = "\N{ZERO WIDTH SPACE}"
_CODE_SPAN = re.compile(r"(?<![^\s(])`[^`\s][^`\n]*`(?![^\s.,;:?)])")
# Where a line may be cut, the best places first. None is after a backslash, which escapes Markdown.
_OUTSIDE_A_NUMBER = r"(?!(?<=\d)[.,:]?\d|(?<=\d[.,:])\d|(?<=-)\d)"
_CUTS = [
    re.compile(rf"(?<!\\)(?:{place})")
    for place in (
        r"(?<=\s)",
        r"(?<=[/;|=\t])|(?<=\D,)|(?<=,)(?!\d)",
        _OUTSIDE_A_NUMBER,
        r"(?<=,)(?!\d{3}\b)",
        r"(?<=,)",
        "",
    )
]


def entries(label: str, paragraphs: Iterable[str], joint: str = "\n\n") -> Metadata:
    """Splits the paragraphs over as many entries as it takes for Dagster to show each in place."""
    parts: list[str] = []
    for paragraph in filter(None, paragraphs):
        if parts and is_shown_in_place(joined := parts[-1] + joint + paragraph):
            parts[-1] = joined
        else:
            parts.append(paragraph)
    labels = [label, *(f"{label} ({number})" for number in range(2, len(parts) + 1))]
    return {name: dg.MetadataValue.md(part) for name, part in zip(labels, parts, strict=False)}


def paragraphs(label: str, text: str, action: str = "") -> Metadata:
    """Shows a model's or a person's text in place, however long, followed by the link `action`."""
    parts = sentences(text).split("\n\n")
    if all(map(is_shown_in_place, parts)):
        return entries(label, [*parts, action])
    return {label: breakable(visible(redact(text)))} | entries(f"{label} (2)", [action])


def sentences(text: str) -> str:
    """Paragraphs of Markdown. Code is bold, since Dagster sets all metadata in one typeface."""
    return _CODE_SPAN.sub(r"**\g<0>**", breakable(prose(text)))


def to_copy(label: str, text: str) -> Metadata:
    """The commands in a text that are too long to be shown unbroken, as they can be pasted."""
    broken = [it for it in re.findall("`(solver [^`]+)`", text) if breakable(it) != it]
    return {label: in_a_dialog(fence("\n".join(broken)))} if broken else {}


def words(text: str) -> str:
    """Text on one line of Markdown."""
    return breakable(inline(text))


def fitted(page: Metadata) -> Metadata:
    """Lets every label and plain text wrap. One long word would push all entries off the panel."""
    return {
        breakable(label, _LABEL_COLUMNS): breakable(it) if isinstance(it, str) else it
        for label, it in page.items()
    }


def breakable(text: str, columns: int = _WORD_COLUMNS) -> str:
    """Lets long words, such as paths, wrap."""
    long_word = rf"[^\s{_MAY_BREAK}]{{{columns + 1},}}"
    return re.sub(long_word, lambda word: _MAY_BREAK.join(_pieces(word[0], columns)), text)


def _pieces(line: str, columns: int) -> Iterator[str]:
    """The line in pieces of at most so many characters. A number is cut only if it is longer."""
    start = 0
    while len(line) - start > columns:
        places = range(start + columns, start + columns // 3, -1)
        cuts = (place for cut in _CUTS for place in places if cut.match(line, place))
        yield line[start : (start := next(cuts, start + columns))]
    yield line[start:]


def in_a_dialog(markdown: str) -> dg.MetadataValue[str]:
    """Pads the text until Dagster gives it a dialog of its own."""
    return dg.MetadataValue.md(markdown.ljust(_SHOWN_INLINE + 1, "\n"))


def is_shown_in_place(markdown: str) -> bool:
    return len(markdown.encode("utf-16")) <= 2 * _SHOWN_INLINE


def code(text: str, language: str = "text") -> dg.MetadataValue[str]:
    """Wide code would push every other entry off the panel, and could not be copied if folded."""
    fenced = fence(text, language)
    is_wide = any(len(line.expandtabs()) > _COLUMNS for line in text.splitlines())
    return in_a_dialog(fenced) if is_wide else dg.MetadataValue.md(fenced)


def diff(text: str) -> dg.MetadataValue[str]:
    """Folds a diff to the panel's width. A folded line repeats its sign, to keep its colour."""
    lines = (
        f"\n{line[:1]}↳ ".join(_pieces(line, _COLUMNS - 3)) for line in redact(text).splitlines()
    )
    return dg.MetadataValue.md(block("\n".join(lines), "diff"))


def wrapped(text: str) -> str:
    """A fenced block, so that the text is no markup. It is folded here, as Dagster will not."""
    return block(
        "\n".join(it for line in redact(text).splitlines() for it in _pieces(line, _COLUMNS))
    )
