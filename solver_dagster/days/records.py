"""The ledger's record of each day."""

from datetime import date, datetime
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field

from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.ledger.work import Work
from solver_dagster.core.work.item import WorkItem
from solver_dagster.core.work.status import Status

KIND = "day"
REMOTE = WorkKey("remote", "solutions")
Outcome = Literal["published", "proposed", "verified", "failed", "deferred"]

_STORED_AS = "dossier"
_COLUMNS = ("outcome", "reason", "detail", "not_before")
_EXIT_STATUSES: dict[Outcome | None, int] = {"failed": 1, "deferred": 3, None: 3}


class DayRecord(BaseModel, frozen=True, populate_by_name=True):
    day: date
    outcome: Outcome | None = None
    reason: str | None = None
    detail: str = ""
    not_before: datetime | None = None
    problem: str | None = None
    attempts: int = 0
    commit: str | None = None
    url: str | None = None
    """The commit's or the pull request's page."""
    solve_name: str | None = Field(
        default=None, validation_alias=AliasChoices(_STORED_AS), serialization_alias=_STORED_AS
    )
    """The name of its `SolveRecord`. None for a day that was recovered from the remote."""
    claimed_at: datetime | None = None
    deferrals: int = 0
    owed_to_remote: bool = False
    """It failed, and the remote's branch of failed days does not say so yet."""

    @property
    def has_ended(self) -> bool:
        return Status.of(self) is Status.ENDED

    @property
    def is_delivered(self) -> bool:
        return self.outcome in ("published", "proposed")

    @property
    def exit_status(self) -> int:
        return _EXIT_STATUSES.get(self.outcome, 0)

    def stored(self, *fields: str) -> dict[str, Any]:
        """These fields as the day's row keeps them, or else all that the lifecycle does not own."""
        owned = {"day", "deferrals", *_COLUMNS}
        return self.model_dump(
            mode="json", by_alias=True, include=set(fields) or None, exclude=owned
        )

    def summary(self) -> dict[str, Any]:
        """The fields that `--json` prints."""
        return self.model_dump(
            mode="json", exclude={"solve_name", "claimed_at", "deferrals", "owed_to_remote"}
        )


def key_of(day: date) -> WorkKey:
    return WorkKey(KIND, day.isoformat())


class Days:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def get(self, day: date) -> DayRecord:
        work = self._ledger.work.get(key_of(day))
        return record_of(work) if work else DayRecord(day=day)

    def since(self, first: date = date.min, outcome: Outcome | None = None) -> list[DayRecord]:
        """The days that have a record, oldest first."""
        found = self._ledger.work.of_kind(KIND, since_key=first.isoformat(), outcome=outcome)
        return [record_of(work) for work in found]

    def with_outcome(self, outcome: Outcome) -> set[date]:
        return set(map(date.fromisoformat, self._ledger.work.keys(KIND, outcome=outcome)))

    def running(self) -> set[date]:
        return set(map(date.fromisoformat, self._ledger.work.leased(KIND)))

    def note(self, day: date, **facts: Any) -> None:
        """Stores fields of `DayRecord` that are no part of its status."""
        self.item(day).note(DayRecord(day=day, **facts).stored(*facts))

    def begin_with(self, record: DayRecord) -> None:
        """Opens the day with a new claim, and forgets what it held of an earlier one."""
        with self._ledger.atomic():
            (item := self.item(record.day)).begin()
            item.note(record.stored())

    def item(self, day: date) -> WorkItem:
        return WorkItem(self._ledger, key_of(day))


def record_of(work: Work) -> DayRecord:
    columns = {name: getattr(work, name) for name in _COLUMNS}
    return DayRecord.model_validate({**work.data, **columns, "day": work.key})
