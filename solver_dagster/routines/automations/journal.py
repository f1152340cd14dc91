"""`memory.md`: one line of JSON for each online run, among whatever else people and Codex wrote."""

import json
import logging
import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from solver_dagster import clock
from solver_dagster.config.secrets import redact
from solver_dagster.errors import BadInput

JOURNAL_NAME = "memory.md"
MAX_SUMMARY_CHARACTERS = 200
READ_BYTES = 8_000_000
"""Of a longer journal, only the end is read."""

Status = Literal["ok", "noop", "error"]

logger = logging.getLogger(__name__)


class Record(BaseModel, strict=True, frozen=True):
    at: AwareDatetime
    status: Status
    summary: str = Field(max_length=MAX_SUMMARY_CHARACTERS)


def summarise(text: str) -> str:
    """One line of at most 200 characters."""
    line = " ".join(redact(text).split())
    return line if len(line) <= MAX_SUMMARY_CHARACTERS else line[: MAX_SUMMARY_CHARACTERS - 1] + "…"


def append(folder: Path, status: Status, summary: str) -> None:
    """A journal that cannot be written is logged: the run's own record is in the ledger."""
    record = Record(at=clock.now().replace(microsecond=0), status=status, summary=summary)
    line = json.dumps(record.model_dump(mode="json"), ensure_ascii=False).encode() + b"\n"
    path = folder / JOURNAL_NAME
    try:
        # Not through a link: a manifest's folder may come from someone else's repository.
        flags = os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK
        with os.fdopen(os.open(path, flags, 0o666), "a+b") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            file.write(line if file.read(1) in (b"", b"\n") else b"\n" + line)
    except OSError as error:
        logger.warning("The journal %s was not written: %s", path, error.strerror or error)


def read(folder: Path) -> list[Record]:
    """Oldest first, without the lines that are not records."""
    path = folder / JOURNAL_NAME
    if not path.is_file():
        return []
    try:
        with path.open("rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - READ_BYTES, 0))
            text = file.read(READ_BYTES).decode("utf-8-sig", errors="replace")
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error
    records = []
    for line in text.split("\n"):
        if line.lstrip().startswith("{"):
            with suppress(ValidationError):
                records.append(Record.model_validate_json(line))
    return records
