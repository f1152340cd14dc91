"""Connections and transactions, on SQLite or PostgreSQL."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    Connection,
    Executable,
    RowMapping,
    Table,
    create_engine,
    event,
    func,
    select,
)
from sqlalchemy.exc import DatabaseError, IntegrityError, ProgrammingError

from solver_dagster.core.errors import Unavailable
from solver_dagster.core.ledger.backup import Backups, is_damage

LOCK_WAIT_SECONDS = 60
_ADVISORY_LOCK = 0x501_7E12


class Database:
    def __init__(self, url: URL) -> None:
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.name = url.database if self.is_sqlite else url.render_as_string(hide_password=True)
        self.backups = Backups(Path(str(self.name))) if self.is_sqlite else None
        self._local = threading.local()
        if self.is_sqlite:
            self._engine = create_engine(url, connect_args={"timeout": LOCK_WAIT_SECONDS})
            event.listen(self._engine, "connect", _leave_transactions_to_us)
        else:
            limits = {"connect_timeout": 10, "options": f"-c lock_timeout={LOCK_WAIT_SECONDS}s"}
            self._engine = create_engine(url, connect_args=limits, pool_pre_ping=True)
            # A worker forks for each run, and two processes cannot share a connection.
            os.register_at_fork(after_in_child=lambda: self._engine.dispose(close=False))

    @contextmanager
    def atomic(self) -> Iterator[Connection]:
        """One transaction that excludes every other writer. Nested calls join it."""
        if (joined := getattr(self._local, "connection", None)) is not None:
            yield joined
            return
        with self.connect() as connection, connection.begin():
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.execute(select(func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
            self._local.connection = connection
            try:
                yield connection
            finally:
                self._local.connection = None

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """For reading, which waits for nobody. Inside `atomic` it sees that transaction."""
        if (joined := getattr(self._local, "connection", None)) is not None:
            yield joined
            return
        try:
            with self._engine.connect() as connection:
                yield connection
        except (IntegrityError, ProgrammingError):
            raise
        except DatabaseError as error:
            if self.backups and (is_damage(error.orig) or "no such table" in str(error.orig)):
                raise self.backups.damaged(str(error.orig)) from error
            raise Unavailable(
                f"the ledger at {self.name} cannot be used: {str(error.orig).strip()}",
                reason="ledger_unavailable",
            ) from error

    def close(self) -> None:
        self._engine.dispose()

    def rows(self, query: Executable) -> Sequence[RowMapping]:
        with self.connect() as connection:
            return connection.execute(query).mappings().all()

    def row(self, query: Executable) -> RowMapping | None:
        return next(iter(self.rows(query)), None)

    def write(self, statement: Executable) -> int:
        """Returns how many rows changed."""
        with self.atomic() as connection:
            return connection.execute(statement).rowcount

    def upsert(self, table: Table, values: Mapping[str, Any]) -> None:
        identity = [column == values[column.name] for column in table.primary_key]
        with self.atomic():
            if not self.write(table.update().where(*identity).values(dict(values))):
                self.write(table.insert().values(dict(values)))


def _leave_transactions_to_us(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None
