"""A set of changes as a person reads it."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from solver_dagster.agents.changes.change_set import ChangeSet, Side
from solver_dagster.agents.tools.files import read_text
from solver_dagster.agents.tools.folder import Folder
from solver_dagster.agents.tools.hidden import Hidden
from solver_dagster.agents.tools.tool import Refused
from solver_dagster.core.config.secrets import redact
from solver_dagster.core.sandbox import temporary_scratch
from solver_dagster.core.text import shorten

MAX_DIFFS = 100
MAX_DIFF_CHARACTERS = 20_000


@dataclass(frozen=True)
class FileDiff:
    path: str
    action: str
    """`created`, `changed` or `deleted`."""
    diff: str
    """Unified, or a remark in brackets. Empty past `MAX_DIFFS`, or once the files have expired."""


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


def _diff(changes: ChangeSet, path: str, legacy_encoding: str) -> str:
    def text(side: Side) -> str:
        file = changes.file(path, side)
        if file and file.is_symlink():
            return f"A link to {printable_path(str(file.readlink()))}\n"
        if file is None or file.is_dir():
            return ""
        return read_text(Folder(changes.store / side, Hidden(reveal=("*",)), legacy_encoding), path)

    try:
        old, new = text("old"), text("new")
    except Refused:
        return "[It is not text, or is too large to compare.]"
    if old == new:
        is_changed = changes.changes[path].action == "changed"
        return (
            "[The text is the same, in another form or mode.]" if is_changed else "[It is empty.]"
        )
    name = printable_path(path)
    hunks = shorten(redact(_hunks(old, new)), MAX_DIFF_CHARACTERS, "diff")
    return f"--- a/{name}\n+++ b/{name}\n{hunks}"


def _hunks(old: str, new: str) -> str:
    """By git, because difflib takes quadratic time on a table that changed in many places."""
    with temporary_scratch() as scratch:
        Path(scratch, "old").write_text(old, encoding="utf-8")
        Path(scratch, "new").write_text(new, encoding="utf-8")
        output = subprocess.run(
            ["git", "diff", "--no-index", "--no-color", "--no-ext-diff", "--text", "old", "new"],
            cwd=scratch,
            env={"PATH": os.environ.get("PATH", os.defpath)},
            capture_output=True,
            check=False,
        ).stdout.decode(errors="replace")
    return output[output.find("\n@@") + 1 :]
