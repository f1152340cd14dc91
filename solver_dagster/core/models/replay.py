"""Replies that are read from files instead of asked of a model."""

import glob
import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from solver_dagster.core.config.files import read_text
from solver_dagster.core.errors import BadInput, Unavailable
from solver_dagster.core.models.messages import Reply, Request, ToolCall

NAME = "replay"

_SUFFIXES = {"rust_source": ".rs", "python_source": ".py", "explanation": ".md", "text": ".md"}


class _ReplayedCall(BaseModel, extra="forbid"):
    name: str
    arguments: dict[str, Any] = {}


class _ReplayedTurn(BaseModel, extra="forbid"):
    text: str = ""
    tool_calls: list[_ReplayedCall] = []


def replay(folder: Path, request: Request, step: str) -> Reply:
    """The reply in `<topic>/<step>.json`, or in one file for each of its fields."""
    stem = folder / request.topic / step
    if not stem.resolve().is_relative_to(folder):
        raise BadInput(f"{request.topic!r} does not name a folder of replies in {folder}")
    if request.schema:
        return _reply(_read(stem, list(request.schema.model_fields)))
    try:
        turn = _ReplayedTurn.model_validate_json(_read(stem, ["text"]))
    except ValidationError:
        raise BadInput(
            f"{stem}.json must be a JSON object with `text`, `tool_calls` or both; "
            "each call has `name` and `arguments`"
        ) from None
    calls = [
        ToolCall(id=f"{step}-{index}", name=call.name, arguments=call.arguments)
        for index, call in enumerate(turn.tool_calls)
    ]
    return _reply(turn.text, *calls)


def _read(stem: Path, fields: list[str]) -> str:
    if (whole := Path(f"{stem}.json")).is_file():
        return read_text(whole)
    files = {field: Path(f"{stem}{_SUFFIXES[field]}") for field in fields if field in _SUFFIXES}
    if "source" in fields:  # A solution in any language but Rust.
        written = sorted(stem.parent.glob(f"{glob.escape(stem.name)}.*"))
        sources = (path for path in written if path.suffix not in (".md", ".rs"))
        files = {"source": next(sources, Path(f"{stem}.<suffix>"))} | files
    found = {field: read_text(path) for field, path in files.items() if path.is_file()}
    if not found:
        places = " or ".join(map(str, [*list(files.values())[:1], whole]))
        raise Unavailable(
            f"replies are being replayed and there is none at {places}; "
            "write it, or set `provider` under [model] to a live one",
            reason="no_replayed_reply",
        )
    return json.dumps(found)


def _reply(text: str, *calls: ToolCall) -> Reply:
    return Reply(
        text=text,
        tool_calls=calls,
        finish="complete" if text.strip() or calls else "empty",
        model=NAME,
        requested_model=NAME,
        provider=NAME,
    )
