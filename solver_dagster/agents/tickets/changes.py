"""What the agent changed in its folder. All that it left there is untrusted."""

import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

from solver_dagster.agents.tickets.rules import HandOff
from solver_dagster.agents.tools.ignore import IgnoreRules
from solver_dagster.core.config.tickets import TicketSettings
from solver_dagster.core.git.tree import EXECUTABLE, LINK, PLAIN, File

Changed = dict[str, File | None]
"""New content by path, and None for a deleted file. Deletions come first."""


class Original:
    """The files that the agent started from. Their own .gitignore files say what is litter."""

    def __init__(self, files: Mapping[str, File], ignore: Sequence[str]) -> None:
        self.files = files
        self._folders = {str(folder) for path in files for folder in PurePosixPath(path).parents}
        self._litter = IgnoreRules(ignore)
        for path in sorted(files, key=len):
            if PurePosixPath(path).name == ".gitignore":
                self._litter.add(path, files[path].content)

    def with_changes(self, changed: Changed) -> dict[str, File]:
        return {path: file for path, file in {**self.files, **changed}.items() if file}

    def changes_in(self, folder: Path, limits: TicketSettings) -> Changed:
        written: Changed = {}
        deleted: Changed = dict.fromkeys(self.files)
        room = limits.max_changed_bytes
        try:
            for path, status in self._walk(folder):
                deleted.pop(path, None)
                if not _is_same(folder / path, status, self.files.get(path)):
                    room -= status.st_size
                    _check_size(len(written) + 1, room, limits)
                    written[path] = _read(folder, path, status)
        except OSError as error:
            raise HandOff(
                f"The change cannot be read: {error.strerror}.", reason="unreadable_change"
            ) from error
        _check_size(len(written) + len(deleted), room, limits)
        return deleted | dict(sorted(written.items()))

    def _walk(self, folder: Path) -> Iterator[tuple[str, os.stat_result]]:
        """Everything but folders and litter. Links are not followed."""
        pending = [""]
        while pending:
            parent = pending.pop()
            for entry in (folder / parent).iterdir():
                path, status = parent + entry.name, entry.lstat()
                if not stat.S_ISDIR(status.st_mode):
                    if path in self.files or not self._litter.ignores(path):
                        yield path, status
                elif path in self._folders or not self._litter.ignores(f"{path}/"):
                    pending.append(f"{path}/")


def _mode(status: os.stat_result) -> str:
    return EXECUTABLE if status.st_mode & stat.S_IXUSR else PLAIN


def _is_same(path: Path, status: os.stat_result, original: File | None) -> bool:
    if original is None:
        return False
    if stat.S_ISLNK(status.st_mode):
        return original.mode == LINK and path.readlink() == Path(os.fsdecode(original.content))
    return (
        stat.S_ISREG(status.st_mode)
        and (_mode(status), status.st_size) == (original.mode, len(original.content))
        and path.read_bytes() == original.content
    )


def _read(folder: Path, path: str, status: os.stat_result) -> File:
    if not stat.S_ISREG(status.st_mode):
        raise HandOff(
            f"The change was refused: {path!r} is a link or a special file.",
            reason="forbidden_path",
        )
    return File((folder / path).read_bytes(), _mode(status))


def _check_size(files: int, room: int, limits: TicketSettings) -> None:
    if files > limits.max_changed_files or room < 0:
        raise HandOff(
            f"The change is larger than {limits.max_changed_files} files or "
            f"{limits.max_changed_bytes:,} bytes.",
            reason="change_too_large",
        )
