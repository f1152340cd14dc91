"""Every day at a glance, those that never ran included."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from solver_dagster.core import clock
from solver_dagster.core.config.secrets import redact
from solver_dagster.core.config.settings import ScheduleSettings
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import SolverError
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.work.status import CANCELLED, INTERRUPTED, Status
from solver_dagster.days import due
from solver_dagster.days.records import REMOTE, DayRecord, Days
from solver_dagster.views.calendar import MARKS, Calendar

_LATEST_SHOWN = 7
_WITHOUT_OUTCOME = {
    "running": "it is running now",
    INTERRUPTED: "its run was cut short; running it again goes on where it stopped",
    CANCELLED: "a person cancelled its run, or ran only a part; it waits until you run it again",
    "waiting": "it has not run yet",
    "missed": "it never ran, and is too old to start by itself; `solver backfill` runs it",
    "not_scheduled": "the schedule does not run on this day",
}


def state_of(record: DayRecord) -> str:
    """The day's outcome or, if it has none, the reason why not."""
    return record.outcome or record.reason or ""


def has_begun(record: DayRecord) -> bool:
    return bool(record.outcome or record.problem) or record.reason in (CANCELLED, INTERRUPTED)


@dataclass(frozen=True)
class Overview:
    schedule: ScheduleSettings
    days: Days

    @cached_property
    def records(self) -> list[DayRecord]:
        """From the first day to today. A day with no outcome has a reason that says why."""
        stored = {record.day: record for record in self.days.since()}
        listed = {*due.days_between(self.schedule.start, clock.today()), *stored}
        return [self._explained(stored.get(day) or DayRecord(day=day)) for day in sorted(listed)]

    def record(self, day: date) -> DayRecord:
        return self._explained(self.days.get(day))

    @property
    def streak(self) -> int:
        """Published days in a row. Today does not break it while it can still be published."""
        streak, expected = 0, clock.today()
        for record in reversed(self.records):
            is_open = record.day == clock.today() and record.outcome != "failed"
            if record.day > expected:  # The day ran under a clock that was ahead.
                continue
            if record.day != expected:
                break
            if record.outcome == "published":
                streak += 1
            elif not (is_open or record.reason == "not_scheduled"):
                break
            expected -= timedelta(days=1)
        return streak

    @property
    def totals(self) -> dict[str, int]:
        """How many days are in each state that has a mark."""
        counts = Counter(map(state_of, self.records))
        return {state: counts[state] for state in MARKS if counts[state]}

    @property
    def latest(self) -> list[DayRecord]:
        """The last few days that have begun, oldest first."""
        return list(filter(has_begun, self.records))[-_LATEST_SHOWN:]

    def calendar(self, months: int) -> Calendar:
        return Calendar.of({record.day: state_of(record) for record in self.records}, months)

    @cached_property
    def _running(self) -> set[date]:
        return self.days.running()

    def _explained(self, record: DayRecord) -> DayRecord:
        if record.outcome:
            return record
        reason = self._why_no_outcome(record)
        return record.model_copy(update={"reason": reason, "detail": _WITHOUT_OUTCOME[reason]})

    def _why_no_outcome(self, record: DayRecord) -> str:
        if record.day in self._running:
            return "running"
        if (status := Status.of(record)) is Status.CANCELLED:
            return CANCELLED
        if status is Status.INTERRUPTED or record.problem:
            return INTERRUPTED
        return due.before_any_run(self.schedule, record.day, clock.now())


def open_overview(
    workspace: Workspace, warn: Callable[[str], None], *, fetch: bool = False
) -> Overview:
    """Reads the remote first if `fetch` is set, or if the ledger is new and has never read it."""
    ledger = Ledger.open(workspace)
    if fetch or ledger.records.get(REMOTE, "read_at") is None:
        learn_from_remote(workspace, warn)
    return Overview(workspace.settings.schedule, Days(ledger))


def learn_from_remote(workspace: Workspace, warn: Callable[[str], None]) -> None:
    # These import the judge and git, which `solver status` seldom needs.
    from solver_dagster.days.recovery import read_remote
    from solver_dagster.days.services import Services

    try:
        read_remote(Services(workspace))
    except SolverError as error:
        warn(redact(f"showing the ledger alone, as the remote could not be read: {error}"))
