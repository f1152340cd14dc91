"""The files of one commit, read without a work tree."""

import io
import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from solver_dagster.core.errors import BadInput
from solver_dagster.core.git.cache import Cache, read_object
from solver_dagster.core.git.git import GitFailed
from solver_dagster.core.text import plain

PLAIN, EXECUTABLE, LINK = "100644", "100755", "120000"
_SUBMODULE = b"160000"


@dataclass(frozen=True)
class File:
    content: bytes
    mode: str = PLAIN


class Tree:
    """`commit` is a hash, or None for a branch that does not exist yet and has no files."""

    def __init__(self, cache: Cache, commit: str | None) -> None:
        self.commit = commit
        self._cache = cache

    def __contains__(self, path: str) -> bool:
        return self._entry(path) is not None

    @property
    def paths(self) -> Iterable[str]:
        rows = (row.partition(b"\t") for row in self._listing.split(b"\0"))
        return [os.fsdecode(path) for about, _, path in rows if path and about[:6] != _SUBMODULE]

    def names_in(self, folder: str, suffix: str) -> set[str]:
        """The files directly in `folder` whose names end in `suffix`, without that ending."""
        prefix = f"{folder}/" if folder else ""
        # "0" is the character after "/".
        start, end = self._seek(prefix), self._seek(f"{folder}0") if folder else None
        row = rf"\x00\d+ blob \w+\t{re.escape(prefix)}([^/\x00]*){re.escape(suffix)}(?=\x00)"
        return set(re.findall(row, "\0" + os.fsdecode(self._listing[start:end])))

    def files(self, paths: Iterable[str]) -> dict[str, File]:
        """Those of `paths` that exist, read in one go."""
        found = {path: entry for path in paths if (entry := self._entry(path))}
        if len(found) == 1:
            [(path, (mode, _, name))] = found.items()
            return {path: File(read_object(self._cache, "cat-file", "blob", name), mode)}
        return self._cache.healing(lambda: self._read_objects(found)) if found else {}

    def texts(self, paths: Iterable[str]) -> dict[str, str]:
        """As `files`, for UTF-8 text. Byte-order marks and line endings are kept."""
        return {path: _decode(path, file) for path, file in self.files(paths).items()}

    def read(self, path: str) -> str | None:
        """A text file without its byte-order mark and with plain newlines."""
        text = self.texts([path]).get(path)
        return None if text is None else plain(text)

    def added_in(self, path: str) -> str:
        """The commit with which an existing file arrived on this branch."""
        history = ("rev-list", "--first-parent", "--max-count=1", str(self.commit), "--", path)
        return self._cache.read(*history).decode().strip()

    def export(self, folder: Path) -> None:
        write_files(folder, self.files(self.paths))

    @cached_property
    def _listing(self) -> bytes:
        """Git's rows, `<mode> <type> <object>\\t<path>\\0`, in the order of their paths.

        They are searched as they are: a day reads a dozen files of tens of thousands.
        """
        return read_object(self._cache, "ls-tree", "-r", "-z", self.commit) if self.commit else b""

    def _row_at(self, offset: int) -> tuple[bytes, bytes]:
        listing = self._listing
        row = listing[listing.rfind(b"\0", 0, offset) + 1 : listing.find(b"\0", offset)]
        about, _, path = row.partition(b"\t")
        return about, path

    def _seek(self, path: str) -> int:
        """Where the first row begins whose path is not before `path`."""
        offsets = range(len(self._listing))
        return bisect_left(offsets, os.fsencode(path), key=lambda at: self._row_at(at)[1])

    def _entry(self, path: str) -> list[str] | None:
        """The mode, type and object of a file."""
        about, found = self._row_at(self._seek(path))
        is_file = about and found == os.fsencode(path) and about[:6] != _SUBMODULE
        return about.decode().split() if is_file else None

    def _read_objects(self, entries: Mapping[str, list[str]]) -> dict[str, File]:
        request = "".join(f"{name}\n" for _, _, name in entries.values())
        reply = io.BytesIO(self._cache.git("cat-file", "--batch", stdin=request.encode()))
        files = {}
        for path, (mode, _, _) in entries.items():
            size = reply.readline().split()[-1]
            if not size.isdigit():  # git says "missing" and still exits with 0.
                raise GitFailed(f"git cannot read {path!r} from {self._cache.folder}")
            files[path] = File(reply.read(int(size) + 1)[:-1], mode)
        return files


def write_files(folder: Path, files: Mapping[str, File]) -> None:
    """Write into an empty folder. Links come last, so that nothing is written through one."""
    for path, file in sorted(files.items(), key=lambda item: item[1].mode == LINK):
        target = folder / path
        unsafe = {"..", ".git"} & set(PurePosixPath(path.lower()).parts)
        if unsafe or not target.parent.resolve().is_relative_to(folder.resolve()):
            raise BadInput(f"the repository holds the unsafe path {path!r}; remove it")
        target.parent.mkdir(parents=True, exist_ok=True)
        if file.mode == LINK:
            target.symlink_to(file.content.decode(errors="surrogateescape"))
        else:
            target.write_bytes(file.content)
            target.chmod(0o755 if file.mode == EXECUTABLE else 0o644)


def _decode(path: str, file: File) -> str:
    if file.mode == LINK:
        raise BadInput(
            f"{path} in the repository is a symbolic link; make it a plain file",
            reason="bad_repository",
        )
    try:
        return file.content.decode()
    except UnicodeDecodeError:
        raise BadInput(
            f"{path} in the repository is not UTF-8 text; save it as UTF-8", reason="bad_repository"
        ) from None
