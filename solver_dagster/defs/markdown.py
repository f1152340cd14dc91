"""Markdown in the sizes that Dagster's UI shows with no click."""

import re
from collections.abc import Iterable
from textwrap import fill
from typing import Any

import dagster as dg

from solver_dagster.core.config.secrets import redact
from solver_dagster.core.markdown import block, prose
from solver_dagster.core.markdown import code as fence
from solver_dagster.core.text import visible

Metadata = dict[str, Any]

_SHOWN_INLINE = 999  # Dagster puts longer Markdown behind a link.
_COLUMNS = 56  # What the narrowest panel shows of a fenced block, at 1280 px.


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


def paragraphs(label: str, text: str, action: str = "", *, to_copy: bool = False) -> Metadata:
    """Shows a model's or a person's text in place, however long, followed by the link `action`."""
    fit = str if to_copy else breakable
    parts = fit(prose(text)).split("\n\n")
    if all(map(is_shown_in_place, parts)):
        return entries(label, [*parts, action])
    return {label: fit(visible(redact(text)))} | entries(f"{label} (2)", [action])


def breakable(text: str, columns: int = _COLUMNS - 8) -> str:
    """Lets long words wrap, since a long path would push the entries off the panel.

    A break comes only after a letter or digit, so that it never splits a Markdown escape.
    """
    return re.sub(rf"\S{{{columns - 8},{columns}}}[^\W_](?=\S)", "\\g<0>\N{ZERO WIDTH SPACE}", text)


def is_shown_in_place(markdown: str) -> bool:
    return len(markdown.encode("utf-16")) <= 2 * _SHOWN_INLINE


def code(text: str, language: str = "text") -> dg.MetadataValue[str]:
    """A line wider than the panel would push every other entry off it, and a folded one could not
    be copied. So such code is padded until Dagster gives it a dialog of its own.
    """
    fenced = fence(text, language)
    is_wide = any(len(line.expandtabs()) > _COLUMNS for line in text.splitlines())
    return dg.MetadataValue.md(fenced.ljust(_SHOWN_INLINE + 1, "\n") if is_wide else fenced)


def diff(text: str) -> dg.MetadataValue[str]:
    """Folds a diff to the panel's width. A folded line repeats its sign, to keep its colour."""
    lines = (
        fill(line, _COLUMNS, subsequent_indent=f"{line[:1]}↳ ", drop_whitespace=False)
        for line in redact(text).splitlines()
    )
    return dg.MetadataValue.md(block("\n".join(lines), "diff"))


def wrapped(text: str) -> str:
    """A fenced block, so that the text is no markup. It is folded here, as Dagster will not."""
    return block("\n".join(fill(line, _COLUMNS) for line in redact(text).splitlines()))
