"""The problems this workspace knows: queued, claimed by a day, failed or skipped."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from sqlalchemy import ColumnElement, func, or_, select

from solver_dagster.core import clock
from solver_dagster.core.ledger.database import Database
from solver_dagster.core.ledger.tables import problems

_STATE = [column for column in problems.c if column is not problems.c.document]
_LARGEST_NUMBER = 2**31 - 1


@dataclass(frozen=True)
class Entry:
    id: str
    number: int | None
    slug: str | None
    queue_position: int | None
    claimed_by: date | None
    tries: int
    failed_days: list[str] | None
    skipped: str | None
    published_at: datetime | None


class Backlog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def remember(self, problem_id: str, **known: Any) -> Entry:
        """Adds the problem if it is new, and sets the given columns."""
        with self._database.atomic():
            new = {} if self.get(problem_id) else {"tries": 0}
            self._database.upsert(problems, {"id": problem_id, **new, **known})
            return self._where(problems.c.id == problem_id)[0]

    def get(self, problem_id: str) -> Entry | None:
        return next(iter(self._where(problems.c.id == problem_id)), None)

    def document(self, name: str | int) -> Any:
        """The stored problem with this number, id or slug, or None."""
        if isinstance(name, int):
            named = problems.c.number == min(name, _LARGEST_NUMBER)
        else:
            named = or_(problems.c.id == name, problems.c.slug == name)
        query = select(problems.c.document).where(named, problems.c.document.is_not(None))
        row = self._database.row(query.order_by((problems.c.id == str(name)).desc()))
        return row["document"] if row else None

    def enqueue(self, problem_id: str) -> None:
        """At the end of the queue, unless it is in it, and with its failures forgiven."""
        with self._database.atomic() as connection:
            last = connection.scalar(select(func.max(problems.c.queue_position))) or 0
            position = self.remember(problem_id).queue_position or last + 1
            self.remember(problem_id, queue_position=position, failed_days=None, skipped=None)

    def claim(self, problem_id: str, day: date) -> Entry:
        """Starts a new try. Call it inside `atomic`, having seen that the problem is free."""
        tries = self.remember(problem_id).tries + 1
        return self.remember(problem_id, claimed_by=day, tries=tries)

    def release(self, day: date) -> None:
        released = problems.update().values(claimed_by=None)
        self._database.write(released.where(problems.c.claimed_by == day))

    def finish(self, problem_id: str) -> None:
        """It is published, so it waits for nothing any more."""
        waiting = dict.fromkeys(("queue_position", "claimed_by", "failed_days"))
        self.remember(problem_id, published_at=clock.now(), **waiting)

    def claim_of(self, day: date) -> Entry | None:
        return next(iter(self._where(problems.c.claimed_by == day)), None)

    def claimed(self) -> list[Entry]:
        return self._where(problems.c.claimed_by.is_not(None), order=problems.c.claimed_by)

    def queued(self) -> list[Entry]:
        position = problems.c.queue_position
        return self._where(position.is_not(None), order=position)

    def failed(self) -> list[Entry]:
        return self._where(problems.c.failed_days.is_not(None))

    def skipped(self) -> list[Entry]:
        return self._where(problems.c.skipped.is_not(None))

    def _where(
        self, condition: ColumnElement[bool], order: ColumnElement[Any] = problems.c.id
    ) -> list[Entry]:
        query = select(*_STATE).where(condition).order_by(order)
        return [Entry(**row) for row in self._database.rows(query)]
