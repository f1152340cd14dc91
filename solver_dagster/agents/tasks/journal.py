"""`memory.md`: one line of JSON for each online run, among whatever else people and Codex wrote."""

import json
import logging
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from solver_dagster.agents.routines.history import RUNNING, SKIPPED, History, Run
from solver_dagster.agents.tools.loop import FINISHED
from solver_dagster.core.errors import BadInput
from solver_dagster.core.text import decode, short_line

JOURNAL_NAME = "memory.md"
MAX_SUMMARY_CHARACTERS = 200
READ_BYTES = 8_000_000
"""Of a longer journal, only the end is read."""


_NOTHING_TO_DO = re.compile(r"\W*(NO-?OP\b|(?i:no-?op)(?! *\w))")

logger = logging.getLogger(__name__)


class Record(BaseModel, strict=True, frozen=True):
    at: AwareDatetime
    status: Literal["ok", "noop", "error"]
    summary: str = Field(max_length=MAX_SUMMARY_CHARACTERS)


def catch_up(folder: Path, history: History, *, after_a_kill: bool = False) -> None:
    """Adds a line for each run that has ended and has none. Call it under the task's lease.

    The ledger and the file cannot change at once, so a killed process may have left a line
    unwritten, or written and not yet noted.
    """
    for run in history.after(history.progress.journaled):
        if run.ending == RUNNING:
            return
        if run.ending != SKIPPED:
            record = _record_of(run)
            if not (after_a_kill and _ends_with(folder, record)):
                append(folder, record)
        history.update(journaled=run.number)


def is_noop(reply: str) -> bool:
    """A sentence that only starts with the word, as "No-op commits were found", is a result."""
    return bool(_NOTHING_TO_DO.match(reply))


def _record_of(run: Run) -> Record:
    at = run.started_at.replace(microsecond=0)
    if run.ending != FINISHED:
        return Record(at=at, status="error", summary=run.ending)
    summary = short_line(run.text, MAX_SUMMARY_CHARACTERS)
    return Record(at=at, status="noop" if is_noop(run.text) else "ok", summary=summary)


def _ends_with(folder: Path, record: Record) -> bool:
    with suppress(BadInput):
        return read(folder)[-1:] == [record]
    return False


def append(folder: Path, record: Record) -> None:
    """A journal that cannot be written is logged: the run's own record is in the ledger."""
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
            text = decode(file.read(READ_BYTES))
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error
    records = []
    for line in text.replace("\r", "\n").split("\n"):
        if line.lstrip().startswith("{"):
            with suppress(ValidationError):
                records.append(Record.model_validate_json(line))
    return records
