"""A folder that a model can change as it likes, while the original stays as it is.

Only what is written takes room. Commands get the original through an overlay, or, where it is
small or the system has no overlays, as a real copy.
"""

import errno
import filecmp
import os
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Self

from solver_dagster.agents.changes.snapshot import (
    FolderSnapshot,
    Statuses,
    copy_entry,
    signature,
    status_of,
)
from solver_dagster.agents.tools.folder import Folder, entries_below, is_kept, stored_name, walk
from solver_dagster.agents.tools.stand_ins import NOTICE, StandIns, is_in_place
from solver_dagster.core.sandbox import Finished, Limits, Sandbox, temporary_scratch
from solver_dagster.core.sandbox.bubblewrap import SCRATCH, Overlay

# Up to these a real copy is quick, and lets `rename` move a folder, which an overlay does not.
COPIED_FILES, COPIED_BYTES = 500, 20_000_000

_OPAQUE = "user.overlay.opaque"  # Marks a folder that hides the one below it.
_MAX_LINKS = 40


class WorkingCopy(Folder):
    """Its root is in the form of an overlay's upper layer until it is filled with a real copy."""

    def __init__(self, original: FolderSnapshot, stand_ins: StandIns, scratch: Path) -> None:
        super().__init__(scratch / "upper", original.folder.hidden, original.folder.legacy_encoding)
        self.original, self._stand_ins, self._sandbox = original, stand_ins, stand_ins.sandbox
        self._lower, self._readable = original.folder.root, stand_ins.folders[1:]
        self._overlay = Overlay(self._lower, self.root.with_name("work"))
        self._is_ready = False
        self.may_be_an_overlay = True
        self._copied: Statuses | None = None
        """How each entry was when it had just been copied. None unless this is a real copy."""
        self._unreadable: set[str] = set()
        self._notices: Statuses = {}
        """The files that stand in for credentials, as they were written."""
        self.root.mkdir()
        self._overlay.work.mkdir()

    @classmethod
    @contextmanager
    def of(
        cls, original: FolderSnapshot, sandbox: Sandbox, readable: Sequence[Folder] = ()
    ) -> Iterator[Self]:
        """Commands can also read the folders in `readable`, but for what those hide."""
        folders = [original.folder, *readable]
        with temporary_scratch() as scratch, StandIns.of(sandbox, folders) as stand_ins:
            yield cls(original, stand_ins, scratch)

    @contextmanager
    def another(self, original: FolderSnapshot) -> Iterator[Self]:
        """A second copy of the same folder, as it was at another moment."""
        if self._sandbox.enabled:  # Only then can no command have changed the stand-ins.
            with temporary_scratch() as scratch:
                yield type(self)(original, self._stand_ins, scratch)
        else:
            with self.of(original, self._sandbox, self._readable) as other:
                yield other

    def shell(self, command: str, limits: Limits) -> Finished:
        if not self._is_ready:
            self._prepare(())
        overlay = self._overlay if self._copied is None else None
        return self._sandbox.shell(
            command,
            scratch=self.root,
            limits=limits,
            readable=[folder.root for folder in self._readable],
            mounts=self._stand_ins.covering(self._readable),
            overlay=overlay,
            with_home=True,
        )

    def reset(self, changed: Mapping[str, Path | None]) -> None:
        """To the original with just these changes: what to put at each path, or None to delete."""
        for _ in walk(self.root, None, unlock=True):
            pass
        shutil.rmtree(self.root)
        self.root.mkdir()
        self._copied = None
        for path, source in sorted(changed.items()):
            if source:
                self._make_folders(path.split("/")[:-1])
                copy_entry(source, self.root / path)
        self._prepare([path for path, source in changed.items() if source is None])

    def reset_watching(self, changed: Mapping[str, Path | None], paths: Iterable[str]) -> set[str]:
        """As `reset`. Returns those of `paths` whose being read `unread` can notice."""
        entries = self.original.entries
        files = {p for p in paths if p in entries and stat.S_ISREG(entries[p].st_mode)}
        self.reset(changed)
        watched = set()
        for path in () if os.statvfs(self.root).f_flag & os.ST_NOATIME else files - changed.keys():
            with suppress(OSError):
                if self._layer(parts := path.split("/")) == self._lower:
                    self._make_folders(parts[:-1])
                    copy_entry(self._lower / path, self.root / path)
                if is_in_place(self.root / path):
                    os.utime(self.root / path, ns=(0, entries[path].st_mtime_ns))
                    watched.add(path)
        return watched

    def unread(self, watched: Iterable[str]) -> set[str]:
        statuses = {path: status_of(self.root / path) for path in watched}
        return {path for path, status in statuses.items() if status and status.st_atime_ns == 0}

    def written(self) -> dict[str, os.stat_result | None]:
        """What was written, even as it was before, and None for what was deleted."""
        before, copied = self.original.entries, (self._copied or {}) | self._notices
        upper = dict(walk(self.root, self.hidden, unlock=True))
        found: dict[str, os.stat_result | None] = dict.fromkeys(self._notices)
        for path, status in upper.items():
            if is_kept(status):
                found.pop(path, None)
            if stat.S_ISDIR(status.st_mode):
                is_written = not (path in before and stat.S_ISDIR(before[path].st_mode))
            else:
                is_written = is_kept(status) and signature(status) != signature(copied.get(path))
            if is_written and not self.hidden.is_off_limits(path):
                found[path] = status
        covered = set() if self._copied is None else {""}
        for path in before:
            above = upper.get(path)
            if path.rpartition("/")[0] in covered or (above and self._covers(path, above)):
                covered.add(path)
                if not ((above and is_kept(above)) or path in self._unreadable):
                    found[path] = None
        return found

    def differs(self, path: str) -> bool:
        """From the original as it is now, in kind, mode or content."""
        ours, theirs = self.root / path, self._lower / path
        new, old = status_of(ours), status_of(theirs)
        if not (new and old and is_kept(new) and path in self.original.entries):
            return bool(new and is_kept(new)) or old is not None
        if (new.st_mode & ~0o7000, new.st_size) != (old.st_mode & ~0o7000, old.st_size):
            return True
        if stat.S_ISLNK(new.st_mode):
            return ours.readlink() != theirs.readlink()
        filecmp.clear_cache()  # It goes by size and time, which a program can set.
        return not filecmp.cmp(ours, theirs, shallow=False)

    def _prepare(self, deleted: Sequence[str]) -> None:
        if not (self._suits_an_overlay() and self._start_overlay(deleted)):
            self._copy_the_rest(set(deleted))
        self._notices = {}
        for path in self.hidden.paths:
            place = self.root / path
            if is_in_place(place.parent) and place.parent.is_dir() and not place.is_dir():
                self._put_stand_in(path, place)
        self._is_ready = True

    def _put_stand_in(self, path: str, place: Path) -> None:
        if path in self.hidden.credentials:
            place.unlink(missing_ok=True)
            place.write_text(NOTICE)
            self._notices[path] = place.lstat()
        elif repository := self._stand_ins.repositories.get(self._lower / path):
            place.unlink(missing_ok=True)
            place.symlink_to(repository)
        else:
            self._make_folders(path.split("/"))

    def _suits_an_overlay(self) -> bool:
        entries = self.original.entries.values()
        is_small = len(entries) <= COPIED_FILES and sum(s.st_size for s in entries) <= COPIED_BYTES
        # The sandbox knows one user and one group, and an overlay cannot change others' files.
        owners = {(status.st_uid, status.st_gid) for status in entries}
        is_possible = self._sandbox.enabled and owners == {(os.getuid(), os.getgid())}
        return self.may_be_an_overlay and is_possible and not is_small

    def _start_overlay(self, deleted: Sequence[str]) -> bool:
        whiteouts = []
        with suppress(OSError):
            os.setxattr(self._overlay.work, _OPAQUE, b"y")  # Not every file system can.
            os.removexattr(self._overlay.work, _OPAQUE)
            for path in sorted([*deleted, *self.hidden.paths]):
                *parents, _ = parts = path.split("/")
                if self._layer(parts) == self._lower:
                    self._make_folders(parents)
                    os.mknod(self.root / path, stat.S_IFCHR)  # An overlay's "deleted".
                    whiteouts.append(self.root / path)
            trial = self._sandbox.run(
                ["true"], scratch=self.root, limits=Limits(), overlay=self._overlay
            )
            if trial.succeeded:
                return True
        for whiteout in whiteouts:
            whiteout.unlink()
        return False

    def _copy_the_rest(self, deleted: set[str]) -> None:
        self._copied, self._unreadable, folders = {}, set(), {""}
        for path, status in self.original.entries.items():
            if path in deleted or path.rpartition("/")[0] not in folders:
                continue
            if (present := status_of(self.root / path)) is None:
                try:
                    copy_entry(self._lower / path, self.root / path)
                except OSError as error:
                    if error.errno in (errno.ENOSPC, errno.EDQUOT):
                        raise
                    self._unreadable.add(path)
                    continue
                present = self._copied[path] = (self.root / path).lstat()
            if stat.S_ISDIR(status.st_mode) and stat.S_ISDIR(present.st_mode):
                folders.add(path)

    def _covers(self, path: str, status: os.stat_result) -> bool:
        """Whether this entry of the upper layer hides all that the original has there."""
        return not stat.S_ISDIR(status.st_mode) or _OPAQUE in _attributes(self.root / path)

    def _layer(self, parts: Sequence[str]) -> Path:
        return self._lower if self._shows_lower(parts) and self._lacks(parts) else self.root

    def _lacks(self, parts: Sequence[str]) -> bool:
        return not os.path.lexists(self.root.joinpath(*parts))

    def _shows_lower(self, parts: Sequence[str]) -> bool:
        paths = ("/".join(parts[:depth]) for depth in range(1, len(parts) + 1))
        return self._copied is None and not any(
            (status := status_of(self.root / path)) and self._covers(path, status) for path in paths
        )

    def status(self, path: str) -> os.stat_result | None:
        status = super().status(path)
        return None if status and stat.S_ISCHR(status.st_mode) else status

    def _entries(self, parts: Sequence[str]) -> dict[str, os.stat_result]:
        found = entries_below(self._layer(parts), parts)
        if self._shows_lower(parts) and not self._lacks(parts):
            with suppress(FileNotFoundError, NotADirectoryError):
                found = entries_below(self._lower, parts) | found
        return {name: status for name, status in found.items() if not stat.S_ISCHR(status.st_mode)}

    def _follow_links(self, path: str) -> Path:
        """A full path may name the original, or the place where commands see the copy."""
        parts: list[str] = []
        pending, links = [path], 0
        while pending:
            step = pending.pop()
            if step.startswith("/"):
                top = next((top for top in (self._lower, SCRATCH) if _is_in(step, top)), None)
                if top is None:
                    return Path("/")
                parts, step = [], str(Path(step).relative_to(top))
            name, _, rest = step.partition("/")
            pending += [rest.lstrip("/")] if rest else []
            if name == "..":
                if not parts:
                    return Path("/")
                parts.pop()
            elif name not in ("", "."):
                name = stored_name(name, partial(self._entries, parts))
                place = self._layer([*parts, name]).joinpath(*parts, name)
                if not place.is_symlink():
                    parts.append(name)
                elif (links := links + 1) > _MAX_LINKS:
                    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))
                else:
                    pending.append(str(place.readlink()))
        return self.root.joinpath(*parts)

    def _folder_for_writing(self, parts: Sequence[str]) -> AbstractContextManager[int]:
        self._make_folders(parts)
        return super()._folder_for_writing(parts)

    def _make_folders(self, parts: Sequence[str]) -> None:
        for depth in range(1, len(parts) + 1):
            folder = self.root.joinpath(*parts[:depth])
            present = status_of(folder)
            if present and stat.S_ISCHR(present.st_mode):
                folder.unlink()
                folder.mkdir()
                os.setxattr(folder, _OPAQUE, b"y")
            elif present is None:
                folder.mkdir()


def _is_in(path: str, folder: Path) -> bool:
    return Path(path).is_relative_to(folder)


def _attributes(path: Path) -> list[str]:
    try:
        return os.listxattr(path, follow_symlinks=False)
    except OSError:  # The file system has none.
        return []
