"""A folder that paths from a model cannot leave."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Self
from unicodedata import normalize
from uuid import uuid4

from solver_dagster.agents.tools.hidden import IS_HIDDEN, Hidden
from solver_dagster.agents.tools.tool import Refused
from solver_dagster.core.config.routines import LEGACY_ENCODING

MAX_PATH_CHARACTERS = 1000
MAX_DEPTH = 40

_FOLDER_FLAGS = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


@dataclass(frozen=True)
class Folder:
    """A path is resolved, checked, and then opened one part at a time without following links.

    So a link that another process puts in its way after the check does not lead out either.
    """

    root: Path
    hidden: Hidden = field(default_factory=Hidden)
    legacy_encoding: str = LEGACY_ENCODING
    histories: tuple[Path, ...] = ()
    """The repositories elsewhere that hold the history of its worktrees, and may be read for it."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "root", self.root.resolve())

    def searched(self, entries: Iterable[tuple[str, os.stat_result]] | None = None) -> Self:
        """With all that it has to hide. A caller that has walked it gives the `entries`."""
        entries = walk(self.root, self.hidden) if entries is None else entries
        return replace(self, hidden=self.hidden.found_among(self.root, entries))

    def contains(self, path: str) -> bool:
        return self._resolve(path).is_relative_to(self.root)

    def status(self, path: str) -> os.stat_result | None:
        """Of what the path leads to, or None if there is nothing."""
        parts = self.parts(path)
        with _explaining(path), suppress(FileNotFoundError):
            return self._layer(parts).joinpath(*parts).lstat()
        return None

    def entries(self, path: str) -> list[tuple[str, os.stat_result]]:
        """The names in a folder, in order, and what each is. Links are not followed."""
        with _explaining(path):
            found = self._entries(parts := self.parts(path))
        return sorted(
            it for it in found.items() if not self.hidden.hides("/".join([*parts, it[0]]))
        )

    def read(self, path: str, offset: int, limit: int) -> tuple[bytes, int]:
        """At most `limit` bytes from `offset`, and the file's size."""
        *parents, name = parts = self._file_parts(path)
        with _explaining(path), _descend(self._layer(parts), parents) as folder:
            _require_plain_file(os.lstat(name, dir_fd=folder), path)
            flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
            with os.fdopen(os.open(name, flags, dir_fd=folder), "rb") as file:
                size = os.fstat(file.fileno()).st_size
                file.seek(min(offset, size))
                return file.read(min(limit, size)), size

    def write(self, path: str, content: bytes) -> None:
        """Replaces the whole file at once, keeping its permissions. Missing folders are made."""
        *parents, name = self._file_parts(path)
        present = self.status(path)
        if present and not _require_plain_file(present, path).st_mode & stat.S_IWUSR:
            raise Refused(f"{path} is read-only")
        with _explaining(path), self._folder_for_writing(parents) as folder:
            draft = f".{uuid4().hex}.draft"
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
            try:
                with os.fdopen(os.open(draft, flags, 0o666, dir_fd=folder), "wb") as file:
                    file.write(content)
                    if present:
                        os.fchmod(file.fileno(), present.st_mode & 0o777)
                os.replace(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
            finally:
                with suppress(FileNotFoundError):
                    os.unlink(draft, dir_fd=folder)

    def parts(self, path: str) -> tuple[str, ...]:
        """The names that lead from the root to `path`, with no link among them."""
        target = self._resolve(path)
        if not target.is_relative_to(self.root):
            # A working copy has a link to a stand-in where a repository's own files were.
            is_git = self.hidden.is_off_limits(os.path.normpath(path))
            raise Refused(f"{path} is {'off limits' if is_git else 'outside your folder'}")
        parts = target.relative_to(self.root).parts
        if self.hidden.is_off_limits("/".join(parts)):
            raise Refused(f"{path} is off limits")
        if len(parts) > MAX_DEPTH:
            raise Refused(f"{path} is more than {MAX_DEPTH} folders deep")
        return parts

    def _file_parts(self, path: str) -> tuple[str, ...]:
        parts = self.parts(path)
        if self.hidden.is_credential("/".join(parts)):
            raise Refused(f"{path} {IS_HIDDEN}")
        return parts or (".",)

    def _resolve(self, path: str) -> Path:
        if len(path) > MAX_PATH_CHARACTERS or "\0" in path:
            raise Refused(f"a path has at most {MAX_PATH_CHARACTERS} characters, none of them NUL")
        with _explaining(path):
            return self._follow_links(path)

    # A folder that is laid over another replaces these four.

    def _follow_links(self, path: str) -> Path:
        place = self.root
        for name in Path(path).parts:
            place /= stored_name(name, partial(os.listdir, place))
        return Path(os.path.realpath(place))

    def _layer(self, parts: Sequence[str]) -> Path:
        """The folder on disk below which these names are to be found."""
        return self.root

    def _entries(self, parts: Sequence[str]) -> dict[str, os.stat_result]:
        return entries_below(self.root, parts)

    def _folder_for_writing(self, parts: Sequence[str]) -> AbstractContextManager[int]:
        return _descend(self.root, parts, create=True)


def walk(
    root: Path, hidden: Hidden | None, *, unlock: bool = False
) -> Iterator[tuple[str, os.stat_result]]:
    """Each folder comes before what is in it. One that is off limits is not entered.

    With `unlock`, what a program made unreadable is opened up. Else it is passed over.
    """
    pending = [""]
    if unlock:
        root.chmod(stat.S_IRWXU)
    while pending:
        parent = pending.pop()
        with ExitStack() as stack:
            if not unlock:
                stack.enter_context(
                    suppress(PermissionError, FileNotFoundError, NotADirectoryError)
                )
            for entry in stack.enter_context(os.scandir(root / parent)):
                try:
                    status = entry.stat(follow_symlinks=False)
                except FileNotFoundError:
                    continue
                is_folder = stat.S_ISDIR(status.st_mode)
                needed = stat.S_IRWXU if is_folder else stat.S_IRUSR
                if unlock and is_kept(status) and status.st_mode & needed != needed:
                    Path(entry.path).chmod(status.st_mode | needed)
                yield parent + entry.name, status
                if is_folder and not (hidden and hidden.is_off_limits(parent + entry.name)):
                    pending.append(f"{parent}{entry.name}/")


def folders_above(path: str) -> list[str]:
    """The folders that a relative path lies in, the outermost first."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]


def composed(path: str) -> str:
    """The same for names that differ only in how their accents are stored."""
    return normalize("NFC", path)


def stored_name(name: str, names: Callable[[], Iterable[str]]) -> str:
    """`name` as a folder with these `names` spells it, since macOS stores accents apart."""
    if not name.isascii():
        with suppress(OSError):
            alike = sorted(it for it in names() if composed(it) == composed(name))
            return alike[0] if alike and name not in alike else name
    return name


def has_no_link(path: Path) -> bool:
    return os.path.realpath(path) == str(path)


def is_kept(status: os.stat_result) -> bool:
    return stat.S_IFMT(status.st_mode) in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK)


def entries_below(root: Path, parts: Sequence[str]) -> dict[str, os.stat_result]:
    with _descend(root, parts) as folder, os.scandir(folder) as found:
        return {entry.name: entry.stat(follow_symlinks=False) for entry in found}


@contextmanager
def _descend(root: Path, parts: Sequence[str], *, create: bool = False) -> Iterator[int]:
    with ExitStack() as opened:
        folder = os.open(root, _FOLDER_FLAGS)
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
