"""Values as text: in full for programs, and bounded for people and prompts."""

import json
from typing import Any

from pydantic_core import to_json

from solver_dagster.core.text import shorten

PREVIEW_CHARACTERS = 2000


def compact(value: Any) -> str:
    """One line of JSON, in the form that the driver reads."""
    return to_json(value).decode()


def preview(value: Any, limit: int = PREVIEW_CHARACTERS) -> str:
    """One line of JSON that is safe to print, with the middle of a long value left out."""
    return printable(shorten(compact(value), limit))


def size(value: Any) -> str:
    if isinstance(value, list):
        return f"{len(value):,} elements"
    return f"{len(value):,} characters" if isinstance(value, str) else compact(value)


def printable(text: str) -> str:
    """Whatever a terminal would obey or hide is written as its JSON escape."""
    return "".join(
        each if each.isprintable() or each == "\n" else json.dumps(each)[1:-1] for each in text
    )
