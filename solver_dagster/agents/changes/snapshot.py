"""What is in a folder, told without reading any file."""

import os
import shutil
import stat
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from solver_dagster.agents.tools.folder import Folder, is_kept, walk
from solver_dagster.core.config.routines import DutySettings
from solver_dagster.core.errors import BadInput

Statuses = dict[str, os.stat_result]
"""By relative path, each folder before what is in it."""


@dataclass(frozen=True)
class FolderSnapshot:
    """What was in a folder at one moment. Pipes, sockets and devices do not count."""

    folder: Folder
    """With all that it hides."""
    entries: Statuses
    """Without what is hidden."""

    @classmethod
    def take(cls, folder: Folder, limits: DutySettings) -> Self:
        max_files, max_bytes = limits.max_folder_files, limits.max_folder_bytes
        entries, size = {}, 0
        for path, status in walk(folder.root, folder.hidden):
            if is_kept(status):
                entries[path] = status
                size += status.st_size if stat.S_ISREG(status.st_mode) else 0
            if len(entries) > max_files or size > max_bytes:
                raise BadInput(
                    f"{folder.root} holds more than {max_files:,} files and folders "
                    f"(`max_folder_files`) or {max_bytes:,} bytes (`max_folder_bytes`); use a "
                    "smaller folder, or raise the limit",
                    reason="folder_too_large",
                )
        folder = folder.searched(entries.items())
        return cls(folder, _visible(folder, entries.items()))

    def changed_since(self) -> set[str]:
        """The paths that have been created, changed or deleted in the folder."""
        now = _visible(self.folder, walk(self.folder.root, self.folder.hidden))
        paths = now.keys() | self.entries.keys()
        return {p for p in paths if signature(now.get(p)) != signature(self.entries.get(p))}

    def still_holds(self, path: str) -> bool:
        return signature(status_of(self.folder.root / path)) == signature(self.entries.get(path))


def _visible(folder: Folder, entries: Iterable[tuple[str, os.stat_result]]) -> Statuses:
    return {path: it for path, it in entries if is_kept(it) and not folder.hidden.hides(path)}


def signature(status: os.stat_result | None) -> tuple[int, ...] | None:
    """Changes whenever a file does. No program can set the last of these."""
    if status is None or stat.S_ISDIR(status.st_mode):
        return status and (stat.S_IFDIR,)
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def status_of(path: Path) -> os.stat_result | None:
    try:
        return path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None


def copy_entry(source: Path, target: Path) -> None:
    """A file with its mode and time, a link as it is, or a folder without what is in it."""
    status = source.lstat()
    if stat.S_ISDIR(status.st_mode):
        target.mkdir(status.st_mode & 0o777 | stat.S_IRWXU, exist_ok=True)
        return
    shutil.copyfile(source, target, follow_symlinks=False)
    if stat.S_ISREG(status.st_mode):
        target.chmod(status.st_mode & 0o777)
        os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
