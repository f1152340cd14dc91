"""Dagster's SQLite storage with its connections kept open. The files are Dagster's own.

The stock classes build an engine for each statement and load every migration for each run and each
tick of a sensor. docs/accuracy.md gives what that costs. Nothing but speed depends on these.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

from dagster import EventLogEntry
from dagster._core.storage.event_log.sqlite.sqlite_event_log import (
    INDEX_SHARD_NAME,
    SqliteEventLogStorage,
)
from dagster._core.storage.runs import SqliteRunStorage
from dagster._core.storage.schedules import SqliteScheduleStorage
from dagster._core.storage.sqlite import SQLITE_BUSY_TIMEOUT_SECONDS, create_db_conn_string
from dagster._serdes import ConfigurableClassData
from sqlalchemy import Connection, Engine, StaticPool, create_engine, event
from sqlalchemy.exc import OperationalError

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.defs.ownership import databases, home

KEYS = frozenset({"storage", "run_storage", "event_log_storage", "schedule_storage"})
"""The entries with which a `dagster.yaml` chooses a storage of its own."""

# Each of a run's 25 tables and indexes takes a page, and nearly all of them stay empty.
_SHARD_PAGE_BYTES = 1024


def settings(workspace: Workspace) -> dict[str, Any]:
    """The entries of `dagster.yaml` that select these classes, at Dagster's usual paths."""
    kinds = {
        "run_storage": PooledRuns,
        "event_log_storage": PooledEvents,
        "schedule_storage": PooledTicks,
    }
    return {
        key: {"module": __name__, "class": kind.__name__, "config": {"base_dir": str(file.parent)}}
        for (key, kind), file in zip(kinds.items(), databases(home(workspace)), strict=True)
    }


class _OneFile:
    _conn_string: str

    @cached_property
    def _engine(self) -> Engine:
        return _shared_engine(self._conn_string)

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        with self._engine.begin() as connection:
            yield connection

    def dispose(self) -> None:
        self._engine.dispose()


class PooledRuns(_OneFile, SqliteRunStorage):
    @classmethod
    def from_config_value(cls, inst_data: ConfigurableClassData | None, config_value: Any) -> Self:
        address = create_db_conn_string(config_value["base_dir"], "runs")
        if _is_made(address):
            return cls(address, inst_data)
        return cls.from_local(inst_data=inst_data, **config_value)


class PooledTicks(_OneFile, SqliteScheduleStorage):
    @classmethod
    def from_config_value(cls, inst_data: ConfigurableClassData | None, config_value: Any) -> Self:
        address = create_db_conn_string(config_value["base_dir"], "schedules")
        if not _is_made(address):
            SqliteScheduleStorage.from_local(**config_value)
        return cls(address, inst_data)


class PooledEvents(SqliteEventLogStorage):
    """Each run has a database of its own. The index and the latest run's are kept open."""

    _blank = b""

    def __init__(self, base_dir: str, inst_data: ConfigurableClassData | None = None) -> None:
        self._engines: dict[str, Engine] = {}
        super().__init__(base_dir, inst_data)

    @classmethod
    def from_config_value(cls, inst_data: ConfigurableClassData | None, config_value: Any) -> Self:
        return cls(inst_data=inst_data, **config_value)

    def store_event(self, event: EventLogEntry) -> None:
        super().store_event(event)
        # The UI follows a run by watching this file, and the event is still in its `-wal` file.
        os.utime(self.path_for_shard(event.run_id))

    def dispose(self) -> None:
        super().dispose()
        while self._engines:
            self._engines.popitem()[1].dispose()

    @contextmanager
    def _connect(self, shard: str) -> Iterator[Connection]:
        with self._db_lock, self._engine_of(shard).begin() as connection:
            yield connection

    def _engine_of(self, shard: str) -> Engine:
        if shard not in self._engines:
            address = self.conn_string_for_shard(shard)
            if shard == INDEX_SHARD_NAME:
                engine = _shared_engine(address)
            else:
                for earlier in self._engines.keys() - {INDEX_SHARD_NAME}:
                    self._engines.pop(earlier).dispose()
                self._create_shard(_path_of(address))
                engine = _new_engine(address)
            if not _is_set_up(engine):
                self._initdb(engine)
            self._engines[shard] = engine
        return self._engines[shard]

    def _create_shard(self, path: Path) -> None:
        """The file appears whole, since the UI may open a run as its first event is written."""
        if path.exists():
            return
        draft = path.with_name(f"{uuid4()}.db-draft")
        try:
            draft.write_bytes(self._blank_shard())
            with closing(sqlite3.connect(draft)) as shard:
                shard.execute("PRAGMA synchronous=OFF")
                shard.execute("PRAGMA journal_mode=WAL")
            with suppress(OSError):  # A rival was first, or the disk has no hard links.
                path.hardlink_to(draft)
        finally:
            draft.unlink(missing_ok=True)

    def _blank_shard(self) -> bytes:
        """Made once in a process, since setting one up loads every migration that Dagster has."""
        if not PooledEvents._blank:
            with closing(sqlite3.connect(":memory:")) as blank:
                blank.execute(f"PRAGMA page_size={_SHARD_PAGE_BYTES}")
                self._initdb(
                    create_engine("sqlite://", creator=lambda: blank, poolclass=StaticPool)
                )
                PooledEvents._blank = blank.serialize()
        return PooledEvents._blank


def _path_of(address: str) -> Path:
    return Path(address.removeprefix("sqlite:///"))


def _is_made(address: str) -> bool:
    return _path_of(address).exists() and _is_set_up(_shared_engine(address))


def _is_set_up(engine: Engine) -> bool:
    try:
        with engine.connect() as connection:
            return bool(connection.exec_driver_sql("SELECT * FROM alembic_version").first())
    except OperationalError:
        return False


def _shared_engine(address: str) -> Engine:
    """One engine for each file, since every tick of a sensor opens the instance anew."""
    return _engine_of_file(address, _path_of(address).stat().st_ino)


@lru_cache(maxsize=6)
def _engine_of_file(address: str, _inode: int) -> Engine:
    return _new_engine(address)


def _new_engine(address: str) -> Engine:
    patience = {"timeout": SQLITE_BUSY_TIMEOUT_SECONDS}
    engine = create_engine(address, connect_args=patience, max_overflow=-1)
    event.listen(engine, "connect", _sync_at_checkpoints)
    return engine


def _sync_at_checkpoints(connection: sqlite3.Connection, _record: object) -> None:
    """A power cut may lose the last events, and cannot damage the file. The ledger has the work."""
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA synchronous=NORMAL")
