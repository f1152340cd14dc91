"""One run's changes to a folder, with the old and the new version of each file.

They are applied and undone whole. The intent is stored before the first file moves, so whoever
comes after a kill can finish the job.
"""

import errno
import fcntl
import hashlib
import json
import os
import posixpath
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

from solver_dagster.agents.changes.snapshot import FolderSnapshot, copy_entry, signature, status_of
from solver_dagster.agents.changes.working_copy import WorkingCopy
from solver_dagster.agents.tools.folder import has_no_link
from solver_dagster.core.config.files import replace_file
from solver_dagster.core.errors import WorkFailed
from solver_dagster.core.text import well_formed

Side = Literal["old", "new"]
ChangeState = Literal["not_applied", "applying", "applied", "undoing", "undone"]

_RECORD = "changes.json"
_DRAFT = ".solver-draft"
_FOLDER = "folder"


class Conflict(WorkFailed):
    """Someone else has changed a file that would be overwritten, or that the checks read."""

    reason = "changed_meanwhile"


class PathChange(BaseModel):
    """`old` and `new` identify a kind, a mode and a content. None means that there is nothing."""

    old: str | None
    new: str | None
    is_stale: bool = False
    """Someone changed the original first, so the version that the run saw is gone."""

    @property
    def action(self) -> Literal["created", "changed", "deleted"] | None:
        """None where only a folder comes or goes."""
        was, is_now = self.old not in (None, _FOLDER), self.new not in (None, _FOLDER)
        if was and is_now:
            return "changed"
        return "created" if is_now else "deleted" if was else None


class ChangeSet:
    """Kept in the folder `store`, where a person finds the files under `old/` and `new/`."""

    def __init__(
        self, store: Path, folder: Path, run_id: str | None = None, home: Path = Path("/")
    ) -> None:
        """A folder below `home` is stored relative to it, so that the two can move together."""
        self.store, self.folder, self.run_id, self._home = store, folder, run_id, home
        self.state: ChangeState = "not_applied"
        self.changes: dict[str, PathChange] = {}
        self._captured: dict[str, object] = {}

    @classmethod
    def load(cls, store: Path, home: Path = Path("/")) -> Self | None:
        try:
            record = json.loads((store / _RECORD).read_text())
        except FileNotFoundError:
            return None
        loaded = cls(store, home / record["folder"], record.get("run_id"), home)
        loaded.state = record["state"]
        loaded.changes = {path: PathChange(**it) for path, it in record["changes"].items()}
        return loaded

    @property
    def has_files(self) -> bool:
        return (self.store / "new").is_dir()

    @property
    def sources(self) -> dict[str, Path | None]:
        """What to put at each path, or None to delete it."""
        return {path: self.file(path, "new") for path in self.changes}

    def file(self, path: str, side: Side) -> Path | None:
        return self.store / side / path if getattr(self.changes[path], side) else None

    def fits(self, now: FolderSnapshot) -> bool:
        """Whether these changes are whole, and all that they replace is as it was."""
        if self.tampered():  # As when a kill came between storing a file and recording it.
            return False
        for path, change in self.changes.items():
            parent = posixpath.dirname(path)
            present = _version(self.folder / path) if path in now.entries else None
            is_untouched = present == change.old or present == change.new == _FOLDER
            has_a_place = parent in self.changes or _is_folder(now, parent)
            if change.is_stale or not (is_untouched and has_a_place):
                return False
        removed = {path for path, change in self.changes.items() if change.old == _FOLDER}
        return not any(posixpath.dirname(p) in removed for p in now.entries.keys() - self.changes)

    def tampered(self) -> list[str]:
        """The paths whose stored new version has been edited or deleted since it was captured."""
        files = ((path, file) for path, file in self.sources.items() if file)
        return [
            path
            for path, file in files
            if not (status_of(file) and _version(file) == self.changes[path].new)
        ]

    def capture(self, copy: WorkingCopy, changed: dict[str, os.stat_result | None]) -> None:
        """Makes this hold exactly `changed`. What it already has is not copied again."""
        wanted = {path: signature(status) for path, status in changed.items()}
        if wanted == self._captured:
            return
        (self.store / "new").mkdir(parents=True, exist_ok=True)
        for path in sorted(self._captured, reverse=True):
            if path not in wanted or wanted[path] != self._captured[path]:
                _remove(self.store / "new" / path)
            if path not in wanted:
                _remove(self.store / "old" / path)
                del self.changes[path]
        for path in sorted(wanted):
            if path not in self.changes:
                was_there = path in copy.original.entries
                old = self._keep(self.folder, path, "old") if was_there else None
                is_stale = was_there and not copy.original.still_holds(path)
                self.changes[path] = PathChange(old=old, new=None, is_stale=is_stale)
            if wanted[path] is None:
                self.changes[path].new = None
            elif wanted[path] != self._captured.get(path):
                self.changes[path].new = self._keep(copy.root, path, "new")
        self._captured = dict(wanted)
        self._save("not_applied")

    def apply(self, confirm: Callable[[], None] = lambda: None) -> None:
        """All or none. Raises `Conflict`, or `WorkFailed` if the folder cannot be written.

        `confirm` is called in the last moment before a file moves, and can raise too.
        """
        if stale := [path for path, change in self.changes.items() if change.is_stale]:
            raise conflict_over(stale)
        if self.changes:
            self._move("new", confirm, during="applying", then="applied", otherwise="not_applied")

    def undo(self) -> None:
        self._move("old", lambda: None, during="undoing", then="undone", otherwise="applied")

    def recover(self) -> None:
        """Finishes what a kill cut short, or rolls it back where a file has changed since."""
        with suppress(WorkFailed):
            if self.state == "applying":
                self.apply()
            elif self.state == "undoing":
                self.undo()

    def drop_files(self) -> None:
        """The list of what changed stays."""
        for side in ("new", "old", "staged"):
            shutil.rmtree(self.store / side, ignore_errors=True)

    def _move(
        self,
        to: Side,
        confirm: Callable[[], None],
        *,
        during: ChangeState,
        then: ChangeState,
        otherwise: ChangeState,
    ) -> None:
        try:
            with _locked(self.folder):
                try:
                    pending, conflicts = self._compare(to)
                    if conflicts:
                        raise conflict_over(conflicts)
                    staged = self._stage(pending, to)
                    confirm()
                    self._save(during)
                    self._switch(pending, staged, to)
                except BaseException:
                    if self.state == during:
                        back: Side = "old" if to == "new" else "new"
                        pending, _ = self._compare(back)
                        self._switch(pending, self._stage(pending, back), back)
                        self._save(otherwise)
                    raise
                self._save(then)
        except OSError as error:
            where = error.filename2 or error.filename or self.folder
            raise WorkFailed(f"{where}: {error.strerror}", reason="not_writable") from error
        finally:
            shutil.rmtree(self.store / "staged", ignore_errors=True)

    def _compare(self, to: Side) -> tuple[dict[str, object], list[str]]:
        """The paths yet to move, with their signatures, and those that someone else changed."""
        pending: dict[str, object] = {}
        conflicts = []
        for path, change in sorted(self.changes.items()):
            place = self.folder / path
            is_reachable = has_no_link(place.parent)
            if is_reachable and self.state in ("applying", "undoing") and place.parent.is_dir():
                _remove(place.with_name(_DRAFT))
            seen = signature(status_of(place)) if is_reachable else None
            present = _version(place) if seen else None
            # A folder and a file cannot replace each other in one step.
            is_halfway = present is None and _FOLDER in (change.old, change.new)
            if present == getattr(change, to):
                # Two runs that each raise a counter from 41 agree on 42, and only one is right.
                if self.state == "not_applied" and change.action:
                    conflicts.append(path)
            elif present in (change.old, change.new) or is_halfway:
                pending[path] = seen
            else:
                conflicts.append(path)
        return pending, conflicts

    def _stage(self, paths: Iterable[str], to: Side) -> dict[str, Path]:
        """The slow part, which touches nothing in the folder."""
        shutil.rmtree(self.store / "staged", ignore_errors=True)
        (self.store / "staged").mkdir()
        staged: dict[str, Path] = {}
        for number, path in enumerate(paths):
            if source := self.file(path, to):
                copy_entry(source, staged.setdefault(path, self.store / "staged" / str(number)))
            for file in (staged.get(path), self.file(path, "old"), self.file(path, "new")):
                _flush(file)
        return staged

    def _switch(self, pending: dict[str, object], staged: dict[str, Path], to: Side) -> None:
        def is_folder(path: str) -> bool:
            return bool(getattr(self.changes[path], to) == _FOLDER)

        for path in reversed(pending):
            status = status_of(self.folder / path) if pending[path] else None
            if status and (path not in staged or is_folder(path) or stat.S_ISDIR(status.st_mode)):
                _remove(self._unchanged(path, pending[path]))
                pending[path] = None
        for path, source in staged.items():
            place = self._unchanged(path, pending[path])
            if is_folder(path):
                copy_entry(source, place)
            else:
                _put(source, place)
        for parent in {(self.folder / path).parent for path in pending}:
            _flush(parent)

    def _unchanged(self, path: str, seen: object) -> Path:
        place = self.folder / path
        if not has_no_link(place.parent) or signature(status_of(place)) != seen:
            raise conflict_over([path])
        return place

    def _keep(self, root: Path, path: str, side: Side) -> str | None:
        kept = self.store / side / path
        if not (has_no_link((root / path).parent) and os.path.lexists(root / path)):
            return None
        kept.parent.mkdir(parents=True, exist_ok=True)
        if kept.is_dir() and not (root / path).is_dir():
            shutil.rmtree(kept)  # Made earlier, for files that are no longer below it.
        copy_entry(root / path, kept)
        return _version(kept)

    def _save(self, state: ChangeState) -> None:
        changes = {path: vars(change) for path, change in sorted(self.changes.items())}
        is_at_home = self.folder.is_relative_to(self._home)
        folder = self.folder.relative_to(self._home) if is_at_home else self.folder
        record = {"run_id": self.run_id, "folder": str(folder), "state": state}
        # Set first: should the write be interrupted, a rollback that was not needed does no harm.
        self.state = state
        replace_file(self.store / _RECORD, json.dumps(record | {"changes": changes}, indent=1))


def conflict_over(paths: Sequence[str]) -> Conflict:
    more = f" and {len(paths) - 5:,} more" if len(paths) > 5 else ""
    names = well_formed(", ".join(paths[:5]))
    return Conflict(f"someone else has changed {names}{more}")


def _is_folder(snapshot: FolderSnapshot, path: str) -> bool:
    status = snapshot.entries.get(path)
    return not path or bool(status and stat.S_ISDIR(status.st_mode))


def _version(path: Path) -> str:
    status = path.lstat()
    if stat.S_ISLNK(status.st_mode):
        return f"link {path.readlink()}".encode(errors="backslashreplace").decode()
    if not stat.S_ISREG(status.st_mode):
        return _FOLDER if stat.S_ISDIR(status.st_mode) else "special"
    with path.open("rb") as file:
        return f"{status.st_mode & 0o777:o} {hashlib.file_digest(file, 'sha256').hexdigest()}"


def _put(staged: Path, place: Path) -> None:
    try:
        _inherit(staged, place)
        staged.replace(place)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        copy_entry(staged, draft := place.with_name(_DRAFT))
        _inherit(draft, place)
        _flush(draft)
        draft.replace(place)


def _inherit(file: Path, place: Path) -> None:
    """Its colleagues keep their access: the owner and the ACL stay, as far as we may set them."""
    replaced, folder = status_of(place), place.parent.stat()
    with suppress(OSError):
        if replaced:
            os.lchown(file, -1, replaced.st_gid)
            os.lchown(file, replaced.st_uid, -1)
        elif folder.st_mode & stat.S_ISGID:
            os.lchown(file, -1, folder.st_gid)
    if replaced and stat.S_ISREG(replaced.st_mode) and not file.is_symlink():
        mode = file.stat().st_mode
        with suppress(OSError):
            for name in os.listxattr(place):
                os.setxattr(file, name, os.getxattr(place, name))
        file.chmod(mode)


def _remove(path: Path) -> None:
    """A folder that someone has put files in stays."""
    if (status := status_of(path)) and not stat.S_ISDIR(status.st_mode):
        path.unlink()
    elif status and not any(path.iterdir()):
        path.rmdir()


def _flush(path: Path | None) -> None:
    with suppress(OSError):  # A link, a folder that is gone, or a file system that cannot.
        if path:
            descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Duties of two workspaces can share a folder."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        with suppress(OSError):  # NFS locks no folders.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
