"""A set of changes as a person reads it."""

import os
from dataclasses import dataclass

from solver_dagster.agents.changes.change_set import ChangeSet, Side
from solver_dagster.agents.changes.hunks import hunks
from solver_dagster.agents.changes.workbook_comparison import changed_cells
from solver_dagster.agents.tools.documents import Document, read_document
from solver_dagster.agents.tools.folder import Folder
from solver_dagster.agents.tools.hidden import Hidden
from solver_dagster.agents.tools.tool import Refused
from solver_dagster.agents.tools.workbooks.bounded import Unreadable, bounded
from solver_dagster.core.config.secrets import redact
from solver_dagster.core.text import shorten

MAX_DIFFS = 100
MAX_DIFF_CHARACTERS = 20_000


@dataclass(frozen=True)
class FileDiff:
    path: str
    action: str
    """`created`, `changed` or `deleted`."""
    diff: str
    """Unified, a workbook's changed cells, or a remark in brackets.

    Empty past `MAX_DIFFS`, or once the files have expired.
    """


def diffs(changes: ChangeSet, legacy_encoding: str, limit: int = MAX_DIFFS) -> list[FileDiff]:
    found: list[FileDiff] = []
    for path, change in sorted(changes.changes.items()):
        if change.action:
            is_shown = changes.has_files and len(found) < limit
            diff = _diff(changes, path, legacy_encoding) if is_shown else ""
            found.append(FileDiff(printable_path(path), change.action, diff))
    return found


def printable_path(path: str) -> str:
    """A file's name need not be UTF-8."""
    return os.fsencode(path).decode(errors="replace")


def kept_document(changes: ChangeSet, path: str, side: Side, legacy_encoding: str) -> Document:
    """One version of a changed file. Raises `Refused`."""
    file = changes.file(path, side)
    if file and file.is_symlink():
        return Document(path, f"A link to {printable_path(str(file.readlink()))}\n", False)
    if file is None or file.is_dir():
        return Document(path, "", False)
    return read_document(Folder(changes.store / side, Hidden(reveal=("*",)), legacy_encoding), path)


def _diff(changes: ChangeSet, path: str, legacy_encoding: str) -> str:
    try:
        old = kept_document(changes, path, "old", legacy_encoding)
        new = kept_document(changes, path, "new", legacy_encoding)
        if all(it.is_workbook or not it.source for it in (old, new)) and (old.source or new.source):
            sources = (old.source or None, new.source or None)
            found = bounded(changed_cells, *sources, MAX_DIFF_CHARACTERS - 500)
            same = "[The cells are the same, in another form or mode.]"
        else:
            found = hunks(old.text(), new.text())
            same = "[The text is the same, in another form or mode.]"
    except (Refused, Unreadable):
        return "[It is not text, or is too large to compare.]"
    if not found:
        return same if changes.changes[path].action == "changed" else "[It is empty.]"
    name, assumption = printable_path(path), new.assumption or old.assumption
    found = shorten(redact(found), MAX_DIFF_CHARACTERS, "diff")
    return (assumption and f"[{assumption}]\n") + f"--- a/{name}\n+++ b/{name}\n{found}"
