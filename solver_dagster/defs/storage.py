"""Dagster's SQLite storage with its connections kept open. The files are the same.

As it comes, it builds an engine for each event, compiles the statement anew, and waits for the disk
twice; that was half of a day's time. This reaches into Dagster, whose version is pinned.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from dagster import EventLogEntry
from dagster._core.storage.event_log.sqlite.sqlite_event_log import (
    INDEX_SHARD_NAME,
    SqliteEventLogStorage,
)
from dagster._core.storage.runs import SqliteRunStorage
from dagster._core.storage.sqlite import SQLITE_BUSY_TIMEOUT_SECONDS
from dagster._serdes import ConfigurableClassData
from sqlalchemy import Connection, Engine, create_engine, event


def settings(home: Path) -> dict[str, Any]:
    """The entries of `dagster.yaml` that select these classes, at Dagster's usual paths."""
    return {
        key: {"module": __name__, "class": kind.__name__, "config": {"base_dir": str(folder)}}
        for key, kind, folder in (
            ("run_storage", PooledRuns, home / "history"),
            ("event_log_storage", PooledEvents, home / "history" / "runs"),
        )
    }


class PooledRuns(SqliteRunStorage):
    def __init__(self, conn_string: str, inst_data: ConfigurableClassData | None = None) -> None:
        self._engine = _pooled(conn_string)
        super().__init__(conn_string, inst_data)

    @classmethod
    def from_config_value(cls, inst_data: ConfigurableClassData | None, config_value: Any) -> Self:
        return cls.from_local(inst_data=inst_data, **config_value)

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        with self._engine.begin() as connection:
            yield connection

    def dispose(self) -> None:
        self._engine.dispose()


class PooledEvents(SqliteEventLogStorage):
    """Each run has a database of its own. The index and the latest run's are kept open."""

    def __init__(self, base_dir: str, inst_data: ConfigurableClassData | None = None) -> None:
        self._engines: dict[str, Engine] = {}
        super().__init__(base_dir, inst_data)

    @classmethod
    def from_config_value(cls, inst_data: ConfigurableClassData | None, config_value: Any) -> Self:
        return cls(inst_data=inst_data, **config_value)

    def store_event(self, event: EventLogEntry) -> None:
        path = Path(self.path_for_shard(event.run_id))
        if not path.exists():
            with closing(sqlite3.connect(path, timeout=SQLITE_BUSY_TIMEOUT_SECONDS)) as shard:
                self._blank_shard.backup(shard)
            self._initialized_dbs.add(event.run_id)
        super().store_event(event)
        # The UI follows a run by watching this file, and the event is still in the one beside it.
        os.utime(path)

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
            for earlier in self._engines.keys() - {INDEX_SHARD_NAME}:
                self._engines.pop(earlier).dispose()
            engine = _pooled(self.conn_string_for_shard(shard))
            if shard not in self._initialized_dbs:
                self._initdb(engine)
                self._initialized_dbs.add(shard)
            self._engines[shard] = engine
        return self._engines[shard]

    @cached_property
    def _blank_shard(self) -> sqlite3.Connection:
        """Copied for each run, since setting one up loads every migration that Dagster has."""
        blank = sqlite3.connect(":memory:", check_same_thread=False)
        self._initdb(create_engine("sqlite://", creator=lambda: blank))
        return blank


def _pooled(address: str) -> Engine:
    engine = create_engine(address, connect_args={"timeout": SQLITE_BUSY_TIMEOUT_SECONDS})
    event.listen(engine, "connect", _sync_at_checkpoints)
    return engine


def _sync_at_checkpoints(connection: sqlite3.Connection, _record: object) -> None:
    """A power cut may lose the last events, and cannot damage the file. The ledger has the work."""
    connection.execute("PRAGMA journal_mode=WAL")
    connection.execute("PRAGMA synchronous=NORMAL")
