"""Events for the webhook, written with the change they announce so that a crash loses none."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from sqlalchemy import select

from solver_dagster.core import clock
from solver_dagster.core.ledger.database import Database
from solver_dagster.core.ledger.tables import notices

_UNSENT = notices.c.sent_at.is_(None)


class Notices:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._is_muted = False

    @contextmanager
    def muted(self) -> Iterator[None]:
        """A transaction whose changes are no news."""
        with self._database.atomic():
            self._is_muted = True
            try:
                yield
            finally:
                self._is_muted = False

    def add(self, key: str, body: Mapping[str, Any]) -> None:
        """The first notice with a key stands."""
        with self._database.atomic():
            is_known = self._database.row(select(notices.c.key).where(notices.c.key == key))
            if not (is_known or self._is_muted):
                values = {"key": key, "body": dict(body), "created_at": clock.now()}
                self._database.write(notices.insert().values(values))

    def unsent(self, since: datetime) -> list[str]:
        query = select(notices.c.key).where(_UNSENT, notices.c.created_at >= since)
        return [row["key"] for row in self._database.rows(query.order_by(notices.c.created_at))]

    def if_unsent(self, key: str) -> dict[str, Any] | None:
        row = self._database.row(select(notices.c.body).where(_UNSENT, notices.c.key == key))
        return row["body"] if row else None

    def mark_sent(self, key: str) -> None:
        sent = notices.update().values(sent_at=clock.now())
        self._database.write(sent.where(notices.c.key == key))
