"""A folder that paths from a model cannot leave."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from solver_dagster.agent.tools import Refused

MAX_PATH_CHARACTERS = 1000
MAX_DEPTH = 40

_FOLDER_FLAGS = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


@dataclass(frozen=True)
class Folder:
    """A path is resolved, checked, and then opened one part at a time without following links.

    So a link that another process puts in its way after the check does not lead out either.
    """

    root: Path
    hidden: tuple[str, ...] = ()
    """Lower-case names, such as `.git`, that cannot be seen, read or written at any depth."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "root", self.root.resolve())

    def contains(self, path: str) -> bool:
        return self._resolve(path).is_relative_to(self.root)

    def entries(self, path: str) -> list[tuple[str, os.stat_result]]:
        """The names in a folder, in order, and what each is. Links are not followed."""
        with _explaining(path), self._descend(self._parts(path)) as folder:
            with os.scandir(folder) as found:
                shown = [entry for entry in found if entry.name.lower() not in self.hidden]
            return sorted((entry.name, entry.stat(follow_symlinks=False)) for entry in shown)

    def read(self, path: str, offset: int, limit: int) -> tuple[bytes, int]:
        """At most `limit` bytes from `offset`, and the file's size."""
        *parents, name = self._parts(path) or (".",)
        with _explaining(path), self._descend(parents) as folder:
            _require_plain_file(os.lstat(name, dir_fd=folder), path)
            flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
            with os.fdopen(os.open(name, flags, dir_fd=folder), "rb") as file:
                size = os.fstat(file.fileno()).st_size
                file.seek(min(offset, size))
                return file.read(limit), size

    def write(self, path: str, content: bytes) -> None:
        """Replaces the whole file at once, keeping its permissions. Missing folders are made."""
        *parents, name = self._parts(path) or (".",)
        with _explaining(path), self._descend(parents, create=True) as folder:
            mode = 0o666
            with suppress(FileNotFoundError):
                mode = _require_plain_file(os.lstat(name, dir_fd=folder), path).st_mode & 0o777
            draft = f".{uuid4().hex}.draft"
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
            try:
                with os.fdopen(os.open(draft, flags, mode, dir_fd=folder), "wb") as file:
                    file.write(content)
                os.replace(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
            finally:
                with suppress(FileNotFoundError):
                    os.unlink(draft, dir_fd=folder)

    def _resolve(self, path: str) -> Path:
        if len(path) > MAX_PATH_CHARACTERS or "\0" in path:
            raise Refused(f"a path has at most {MAX_PATH_CHARACTERS} characters, none of them NUL")
        with _explaining(path):
            return Path(os.path.realpath(self.root / path))

    def _parts(self, path: str) -> tuple[str, ...]:
        target = self._resolve(path)
        if not target.is_relative_to(self.root):
            raise Refused(f"{path} is outside your folder")
        parts = target.relative_to(self.root).parts
        if any(part.lower() in self.hidden for part in parts):
            raise Refused(f"{path} is off limits")
        if len(parts) > MAX_DEPTH:
            raise Refused(f"{path} is more than {MAX_DEPTH} folders deep")
        return parts

    @contextmanager
    def _descend(self, parts: Sequence[str], *, create: bool = False) -> Iterator[int]:
        with ExitStack() as opened:
            folder = os.open(self.root, _FOLDER_FLAGS)
            opened.callback(os.close, folder)
            for part in parts:
                if create:
                    with suppress(FileExistsError):
                        os.mkdir(part, dir_fd=folder)
                folder = os.open(part, _FOLDER_FLAGS, dir_fd=folder)
                opened.callback(os.close, folder)
            yield folder


def _require_plain_file(status: os.stat_result, path: str) -> os.stat_result:
    if not stat.S_ISREG(status.st_mode):
        kind = "a folder" if stat.S_ISDIR(status.st_mode) else "not a plain file"
        raise Refused(f"{path} is {kind}")
    return status


@contextmanager
def _explaining(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refused(f"{path}: {error.strerror}") from error
    except RecursionError as error:
        raise Refused(f"{path} leads through too many links") from error
