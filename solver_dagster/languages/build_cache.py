"""What is built once for a toolchain, such as a driver, and kept in the user's cache."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from solver_dagster.core.errors import ToolMissing, Unavailable

_CHECKSUM = "sha256"
_LOCK_SECONDS = 600
_UNUSED_SECONDS = 30 * 24 * 60 * 60


def user_cache() -> Path:
    """No sandbox may mount this folder whole, since the judge keeps expected answers in it."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return home.absolute() / "solver-dagster"


def cache_folder(name: str, identity: str) -> Path:
    """This user's folder for one toolchain. `identity` tells it from others of the same name."""
    key = hashlib.sha256(identity.encode()).hexdigest()[:12]
    folder = user_cache() / f"{name}-{key}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ToolMissing(
            f"Cannot create {folder} ({error.strerror}); point XDG_CACHE_HOME elsewhere"
        ) from None
    return folder


def cached_build(parent: Path, sources: Path, flags: object, build: Callable[[Path], None]) -> Path:
    """A folder in `parent` with the files that `build` makes of these sources with these flags.

    `build` is given an empty folder to fill, and is called only if no intact result is kept. The
    result appears whole or not at all, so whoever sees it needs no lock.
    """
    key = hashlib.sha256(repr(flags).encode() + _checksum(sources)).hexdigest()[:16]
    folder = parent / f"judge-{key}"
    _mark_used_and_prune(folder)
    if _is_intact(folder):
        return folder
    try:
        with FileLock(folder.with_suffix(".lock"), timeout=_LOCK_SECONDS):
            if not _is_intact(folder):
                shutil.rmtree(folder, ignore_errors=True)
                with tempfile.TemporaryDirectory(dir=parent) as draft:
                    whole = Path(draft, "whole")
                    whole.mkdir()
                    build(whole)
                    (whole / _CHECKSUM).write_bytes(_checksum(whole))
                    whole.rename(folder)
    except Timeout:
        raise Unavailable(
            "Another process is still building the judge's driver. Try again later"
        ) from None
    return folder


def _mark_used_and_prune(folder: Path) -> None:
    """Removes the builds that nothing has used for 30 days, such as those from before an upgrade.

    A newer build does not replace an older one at once, since two installations may share a cache.
    """
    with suppress(OSError):  # The build is not there yet, or the cache is read-only.
        os.utime(folder)
        oldest = folder.stat().st_mtime - _UNUSED_SECONDS
        for other in user_cache().glob("*/judge-*"):
            if other.is_dir() and other.stat().st_mtime < oldest:
                shutil.rmtree(other, ignore_errors=True)


def _is_intact(folder: Path) -> bool:
    """A damaged driver would fail every solution."""
    try:
        return (folder / _CHECKSUM).read_bytes() == _checksum(folder)
    except OSError:
        return False


def _checksum(folder: Path) -> bytes:
    """Of the files' contents, and of which of them can be run."""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path.name != _CHECKSUM:
            status = path.stat()
            digest.update(_file_digest(path, status.st_ino, status.st_size, status.st_ctime_ns))
            digest.update(bytes([os.access(path, os.X_OK)]))
    return digest.digest()


@cache
def _file_digest(path: Path, *version: int) -> bytes:
    """A precompiled header has over 100 MB, so each version of a file is read only once."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
