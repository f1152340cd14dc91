"""The folder a program may write to. Whatever it leaves there is as untrusted as the program."""

import os
import stat
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath

_SMALLEST_ENTRY_BYTES = 4096  # So that a flood of empty files counts too.


@contextmanager
def temporary_scratch() -> Iterator[Path]:
    """An empty folder that is removed afterwards, whatever a program has done to it."""
    folder = tempfile.TemporaryDirectory(prefix="solver-", ignore_cleanup_errors=True)
    try:
        yield Path(folder.name)
    finally:
        try:
            folder.cleanup()
        except RecursionError:  # Python's own removal recurses; a program can nest deeper.
            subprocess.run(["rm", "-rf", "--", folder.name], check=False, timeout=120)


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
