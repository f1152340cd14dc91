"""The lease is the only lock. It ends when it expires or its process on this host is dead."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple, Self
from uuid import uuid4

import psutil
from sqlalchemy import ColumnElement, RowMapping, select

from solver_dagster.core import clock
from solver_dagster.core.errors import Busy, Unavailable
from solver_dagster.core.ledger.database import Database
from solver_dagster.core.ledger.tables import leases

TERM = timedelta(seconds=120)
_POLL_SECONDS = 0.5


class WorkKey(NamedTuple):
    """Such as `("day", "2026-12-25")` or `("duty", "reconcile")`."""

    kind: str
    key: str

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"


class Process(NamedTuple):
    host: str
    pid: int
    process_start: float

    @classmethod
    def current(cls) -> Self:
        return cls.of(psutil.Process())

    @classmethod
    def of(cls, process: psutil.Process) -> Self:
        return cls(_this_host(), process.pid, _start(process))

    def is_known_dead(self) -> bool:
        if self.host != _this_host():
            return False
        try:
            process = psutil.Process(self.pid)
            reused = abs(_start(process) - self.process_start) > 2
            return reused or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True
        except psutil.AccessDenied:
            return False


def _start(process: psutil.Process) -> float:
    """Seconds after boot: it tells a reused pid apart, and setting the clock does not move it."""
    return process.create_time() - psutil.boot_time()


def _this_host() -> str:
    """Containers can share a host name and still not see each other's processes."""
    namespace = Path("/proc/self/ns/pid")
    return f"{socket.gethostname()} {namespace.readlink() if namespace.is_symlink() else ''}"


class Leases:
    def __init__(self, database: Database, term: timedelta = TERM) -> None:
        self._database = database
        self._term = term
        self._tokens: dict[WorkKey, str] = {}

    @contextmanager
    def hold(self, key: WorkKey, *, wait_seconds: float = 0) -> Iterator[None]:
        token = uuid4().hex
        deadline = time.monotonic() + wait_seconds
        while holder := self._take(key, token):
            if time.monotonic() >= deadline:
                host = holder["host"].partition(" ")[0]
                raise Busy(
                    f"{key} is running now, in process {holder['pid']} on {host}; "
                    "try again when that run has ended"
                )
            time.sleep(_POLL_SECONDS)
        self._tokens[key] = token
        done = threading.Event()
        renewal = threading.Thread(target=self._renew, args=(token, done), daemon=True)
        renewal.start()
        try:
            yield
        finally:
            done.set()
            self._tokens.pop(key, None)
            with suppress(Unavailable):  # A lease that cannot be returned expires.
                self._database.write(leases.delete().where(leases.c.token == token))

    def is_held(self, key: WorkKey) -> bool:
        return self._holder(key) is not None

    def held(self, kind: str) -> set[str]:
        rows = self._database.rows(select(leases).where(leases.c.kind == kind))
        return {row["key"] for row in rows if _is_live(row)}

    def check_not_lost(self, key: WorkKey) -> None:
        """A process that slept through its term must not overwrite its successor's record."""
        if token := self._tokens.get(key):
            row = self._database.row(select(leases.c.token).where(*_is(key)))
            if row is None or row["token"] != token:
                raise Busy(f"another process has taken over {key}")

    def _holder(self, key: WorkKey) -> RowMapping | None:
        row = self._database.row(select(leases).where(*_is(key)))
        return row if row is not None and _is_live(row) else None

    def _take(self, key: WorkKey, token: str) -> RowMapping | None:
        with self._database.atomic():
            if holder := self._holder(key):
                return holder
            term = {"token": token, "expires_at": clock.now() + self._term}
            self._database.upsert(leases, key._asdict() | Process.current()._asdict() | term)
        return None

    def _renew(self, token: str, done: threading.Event) -> None:
        while not done.wait(self._term.total_seconds() / 4):
            renewed = leases.update().values(expires_at=clock.now() + self._term)
            with suppress(Unavailable):
                self._database.write(renewed.where(leases.c.token == token))


def _is(key: WorkKey) -> tuple[ColumnElement[bool], ...]:
    return leases.c.kind == key.kind, leases.c.key == key.key


def _is_live(lease: RowMapping) -> bool:
    holder = Process(lease["host"], lease["pid"], lease["process_start"])
    # No term is that long, so a later end was set by a clock that has been put back since.
    is_in_term = timedelta() < lease["expires_at"] - clock.now() < timedelta(hours=2)
    return is_in_term and not holder.is_known_dead()
