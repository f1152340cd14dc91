"""Each piece of work has a lease, an outcome and a time before which it should not run again."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, select

from solver_dagster.core import clock
from solver_dagster.core.ledger.database import Database
from solver_dagster.core.ledger.leases import Leases, WorkKey
from solver_dagster.core.ledger.tables import work


@dataclass(frozen=True)
class Work:
    kind: str
    key: str
    outcome: str | None
    reason: str | None
    detail: str
    not_before: datetime | None
    data: dict[str, Any]
    updated_at: datetime

    @property
    def title(self) -> str:
        """For people. Work whose key means nothing to them keeps a `title` in its data."""
        return self.data.get("title") or f"{self.kind} {self.key}"


class WorkLog:
    def __init__(self, database: Database, leases: Leases) -> None:
        self._database = database
        self._leases = leases

    def lease(self, key: WorkKey, *, wait_seconds: float = 0) -> AbstractContextManager[None]:
        """Raises `Busy` if a live process still holds it after the wait."""
        return self._leases.hold(key, wait_seconds=wait_seconds)

    def is_leased(self, key: WorkKey) -> bool:
        return self._leases.is_held(key)

    def leased(self, kind: str) -> set[str]:
        return self._leases.held(kind)

    def get(self, key: WorkKey) -> Work | None:
        return next(iter(self._where(work.c.kind == key.kind, work.c.key == key.key)), None)

    def of_kind(self, kind: str, *, since_key: str = "", outcome: str | None = None) -> list[Work]:
        """In the order of their keys."""
        wanted = [work.c.outcome == outcome] if outcome else []
        return self._where(work.c.kind == kind, work.c.key >= since_key, *wanted)

    def keys(self, kind: str, *, outcome: str) -> set[str]:
        query = select(work.c.key).where(work.c.kind == kind, work.c.outcome == outcome)
        return {row["key"] for row in self._database.rows(query)}

    def waiting(self) -> list[Work]:
        """Work of any kind whose time has not come."""
        return self._where(work.c.not_before > clock.now())

    def record(
        self,
        key: WorkKey,
        outcome: str | None,
        *,
        reason: str | None = None,
        detail: str = "",
        not_before: datetime | None = None,
        data: Mapping[str, Any] | None = None,
    ) -> None:
        """Replaces the outcome. `data` is merged into what the work already has."""
        with self._database.atomic():
            self._leases.check_not_lost(key)
            earlier = self.get(key)
            merged = {**(earlier.data if earlier else {}), **(data or {})}
            state = Work(*key, outcome, reason, detail, not_before, merged, clock.now())
            self._database.upsert(work, vars(state))

    def update(self, key: WorkKey, data: Mapping[str, Any]) -> None:
        """Merges `data` into the work's, and keeps its outcome."""
        with self._database.atomic():
            was = self.get(key) or Work(*key, None, None, "", None, {}, clock.now())
            self._leases.check_not_lost(key)
            self._database.upsert(work, vars(was) | {"data": {**was.data, **data}})

    def _where(self, *conditions: ColumnElement[bool]) -> list[Work]:
        query = select(work).where(*conditions).order_by(work.c.kind, work.c.key)
        with self._database.connect() as connection:
            return [Work(*row) for row in connection.execute(query)]
