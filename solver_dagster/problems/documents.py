"""The JSON files that hold problems, read within limits."""

import json
from typing import Any

from solver_dagster.core.config.files import MAX_FILE_BYTES
from solver_dagster.core.errors import BadInput
from solver_dagster.core.text import split_mark

MAX_JSON_DEPTH = 40


def parse_object(text: str, origin: object) -> dict[str, Any]:
    if len(text) > MAX_FILE_BYTES:
        raise _refusal(f"{origin} is larger than the limit of {MAX_FILE_BYTES:,} characters")
    too_deep = _refusal(f"{origin} is nested deeper than the limit of {MAX_JSON_DEPTH} levels")
    try:
        document = json.loads(split_mark(text)[1], object_pairs_hook=_without_repeats)
    except ValueError as error:
        raise _refusal(f"{origin} is not valid JSON: {error}") from None
    except RecursionError:
        raise too_deep from None
    if not isinstance(document, dict):
        raise _refusal(f"{origin} must hold one JSON object")
    level: list[Any] = [document]
    for _ in range(MAX_JSON_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
    if level:
        raise too_deep
    return document


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found and found[key] != value:
            raise ValueError(f"the key {key[:40]!r} has two different values")
        found[key] = value
    return found


def _refusal(message: str) -> BadInput:
    return BadInput(message, reason="bad_problem")
