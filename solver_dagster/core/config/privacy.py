"""Folders and files that only their owner can read, whatever the umask."""

import stat
from pathlib import Path

from solver_dagster.core.errors import ConfigError, Unavailable

_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def private_folder(path: Path) -> Path:
    """Makes it if it is missing. The folders above it get ordinary modes."""
    try:
        path.mkdir(stat.S_IRWXU, parents=True, exist_ok=True)
    except OSError as error:
        message = f"cannot use {path}: {error.strerror}"
        raise Unavailable(message, reason="storage_unavailable") from error
    make_private(path)
    return path


def make_private(path: Path) -> None:
    status = path.stat()
    if not status.st_mode & _OTHERS:
        return
    try:
        path.chmod(stat.S_IMODE(status.st_mode) & ~_OTHERS)
    except OSError as error:
        raise ConfigError(
            f"{path} is open to other accounts and cannot be made private ({error.strerror}); "
            "make this account its owner, or run `chmod go=` on it as its owner"
        ) from error
