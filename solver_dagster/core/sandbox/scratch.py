"""The folder a program may write to. Whatever it leaves there is as untrusted as the program."""

import os
import socket
import stat
import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path, PurePath

import psutil

from solver_dagster.core.errors import Unavailable

_LEAST_FREE_BYTES = 32 << 20  # Above what a failing compiler frees again as it exits.
_SMALLEST_ENTRY_BYTES = 4096  # So that a flood of empty files counts too.


@contextmanager
def temporary_scratch() -> Iterator[Path]:
    """An empty folder that is removed afterwards, whatever a program has done to it."""
    _remove_abandoned()
    prefix = f"{_prefix()}{os.getpid()}-"
    folder = tempfile.TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True)
    try:
        yield Path(folder.name)
    finally:
        try:
            folder.cleanup()
        except RecursionError:  # Python's own removal recurses; a program can nest deeper.
            _remove(Path(folder.name))


def require_room(scratch: Path) -> None:
    """On a full disk any program fails, which says nothing about the program."""
    disk = os.statvfs(scratch)
    is_out_of_inodes = disk.f_files > 0 and disk.f_favail == 0
    if is_out_of_inodes or disk.f_bavail * disk.f_frsize < _LEAST_FREE_BYTES:
        raise Unavailable(
            f"the disk that holds {scratch.parent} is full; free at least "
            f"{_LEAST_FREE_BYTES >> 20} MB there and run again",
            reason="disk_full",
        )


def read_result(scratch: Path, name: str, limit: int) -> bytes:
    """At most `limit` bytes of a plain file; nothing if it is absent, a link or a pipe."""
    path = scratch.resolve() / name
    if PurePath(name).is_absolute() or Path(os.path.realpath(path)) != path:
        return b""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError:
        return b""
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            return b""
        return os.read(descriptor, min(limit, status.st_size))
    finally:
        os.close(descriptor)


def has_grown_by(scratch: Path, limit: int, since_ns: int) -> bool:
    """Whether the entries created or changed since then take more than `limit` bytes."""
    used = 0
    folders = [os.fspath(scratch)]
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                with suppress(OSError):  # The program is still running, and may remove it.
                    status = entry.stat(follow_symlinks=False)
                    if stat.S_ISDIR(status.st_mode):
                        folders.append(entry.path)
                    if status.st_ctime_ns > since_ns:
                        used += max(status.st_blocks * 512, _SMALLEST_ENTRY_BYTES)
                if used > limit:
                    return True
    return False


@cache
def _remove_abandoned() -> None:
    """A process that is killed leaves its folders behind, so each new one clears up once."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_prefix()}*"):
        with suppress(OSError, ValueError):
            owner = int(folder.name.removeprefix(_prefix()).partition("-")[0])
            if folder.lstat().st_uid == os.getuid() and not psutil.pid_exists(owner):
                _remove(folder)


@cache
def _prefix() -> str:
    """A process id means something only on one host and in one container."""
    namespace = Path("/proc/self/ns/pid")
    place = f"{socket.gethostname()} {namespace.readlink() if namespace.is_symlink() else ''}"
    return f"solver-{zlib.crc32(place.encode()):08x}-"


def _remove(folder: Path) -> None:
    subprocess.run(["rm", "-rf", "--", folder], capture_output=True, check=False, timeout=120)
