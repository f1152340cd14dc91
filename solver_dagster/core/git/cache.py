"""A bare copy of a remote under `.solver/`. It holds nothing that cannot be fetched again."""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from solver_dagster.core.errors import Unavailable
from solver_dagster.core.git.git import GitFailed, GitTimedOut, run_git
from solver_dagster.core.git.remote import Remote

MOST_PACKS = 50
_LOCK_WAIT_IN_TIMEOUTS = 5
_REMEMBERED_READS = 8  # Enough for what one day reads to last until the next.

Result = TypeVar("Result")


class Cache:
    """Processes take turns, under a lock that the kernel frees when its holder dies.

    Damage is not diagnosed. Whatever a kill or a full disk left behind, a command that fails here
    has the copy thrown away and fetched anew.
    """

    def __init__(self, parent: Path, remote: Remote, timeout_seconds: float) -> None:
        name = hashlib.sha256(remote.address.encode()).hexdigest()[:16]
        self.folder = parent / f"{name}.git"
        self._remote = remote
        self._timeout_seconds = timeout_seconds
        self._lock = FileLock(
            parent / f"{name}.lock", timeout=_LOCK_WAIT_IN_TIMEOUTS * timeout_seconds
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cache) and other.folder == self.folder

    def __hash__(self) -> int:
        return hash(self.folder)

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except Timeout:
            raise Unavailable(
                f"another process has been using {self.folder} for too long; try again later",
                reason="git_timeout",
            ) from None
        except OSError as error:
            raise Unavailable(
                f"cannot use {error.filename or self.folder}: {error.strerror}",
                reason="storage_unavailable",
            ) from error

    def git(self, *arguments: str, stdin: bytes = b"", signed_in: bool = False) -> bytes:
        return run_git(
            arguments,
            git_dir=self.folder,
            timeout_seconds=self._timeout_seconds,
            stdin=stdin,
            remote=self._remote if signed_in else None,
        )

    def healing(self, work: Callable[[], Result]) -> Result:
        """Do local work, on a fresh copy if it fails on this one."""
        with self.locked():
            try:
                return work()
            except GitFailed:
                self._rebuild()
                with suppress(GitFailed):
                    return work()
                raise  # The first failure is the one that names the cause, such as a full disk.

    def read(self, *arguments: str) -> bytes:
        return self.healing(lambda: self.git(*arguments))

    def update(self) -> None:
        """Make the copy's branches the same as the remote's."""
        self.healing(self._fetch)

    def tidy(self) -> None:
        """Merge packs once there are many. A copy that is not tidied is only slower."""
        with self.locked(), suppress(GitFailed, GitTimedOut):
            if len(list(self.folder.glob("objects/pack/*.pack"))) > MOST_PACKS:
                self.git("gc", "--quiet")

    def discard(self) -> None:
        with self.locked(), suppress(FileNotFoundError):
            shutil.rmtree(self.folder)

    def ask_remote_head(self) -> str | None:
        """The branch that the remote's HEAD names, if that branch exists."""
        try:
            listing = self.git(
                "ls-remote", "--symref", "--", self._remote.address, "HEAD", signed_in=True
            )
        except GitFailed as error:
            raise Unavailable(
                f"cannot read {self._remote.address} ({error}); check the address, and that your "
                "ssh key, credential helper or GITHUB_TOKEN may read it",
                reason="remote_unreachable",
            ) from error
        target = listing.decode(errors="replace").partition("\t")[0]
        return target.removeprefix("ref: refs/heads/") if target.startswith("ref: ") else None

    def _rebuild(self) -> None:
        self.ask_remote_head()  # If the fault is the remote's, this raises and the copy stays.
        self.discard()
        self.git("init", "--quiet", "--bare", "--template=")
        self._fetch()

    def _fetch(self) -> None:
        self.git(
            *("fetch", "--quiet", "--prune", "--no-tags", "--no-auto-gc", "--no-write-fetch-head"),
            *("--no-recurse-submodules", "--", self._remote.address, "+refs/heads/*:refs/heads/*"),
            signed_in=True,
        )


@lru_cache(maxsize=_REMEMBERED_READS)
def read_object(cache: Cache, *arguments: str) -> bytes:
    """As `Cache.read`, for a command that names its object by hash, so its output never changes."""
    return cache.read(*arguments)
