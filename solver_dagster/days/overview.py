"""Every day at a glance, those that never ran included."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from solver_dagster.core import clock
from solver_dagster.core.config.settings import ScheduleSettings
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.work.status import CANCELLED
from solver_dagster.days import due
from solver_dagster.days.endings import is_set_aside
from solver_dagster.days.records import DayRecord, Days

MARKS = {
    "published": "✓",
    "proposed": "p",
    "verified": "v",
    "failed": "✗",
    "deferred": "d",
    "running": ">",
    "interrupted": "!",
    "cancelled": "c",
    "waiting": "·",
    "missed": "-",
}
_WAITS_SHOWN = 7
_WITHOUT_OUTCOME = {
    "running": "it is running now",
    "interrupted": "its run was cut short; running it again goes on where it stopped",
    CANCELLED: "a person cancelled its run, or ran only a part; it waits until one runs it again",
    "waiting": "it has not run yet",
    "missed": "it never ran, and is older than the look-back; `solver backfill` runs it",
    "not_scheduled": "the schedule has no turn on this day",
}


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
            if record.day > expected:  # It ran under a clock that was ahead.
                continue
            if record.day != expected:
                break
            if record.outcome == "published":
                streak += 1
            elif not (is_open or record.reason == "not_scheduled"):
                break
            expected -= timedelta(days=1)
        return streak

    def waits(self, ledger: Ledger) -> list[str]:
        """A line for each kind of thing that waits, apart from the inbox."""
        timed = sorted(
            (work.not_before, work.title, work.reason)
            for work in ledger.work.waiting()
            if work.not_before
        )
        lines = [
            f"{title} until {clock.stamp(until)} ({why or 'not due'})"
            for until, title, why in timed
        ]
        if len(lines) > _WAITS_SHOWN:
            lines[_WAITS_SHOWN:] = [f"and {len(lines) - _WAITS_SHOWN} more"]
        known = (*ledger.backlog.queued(), *ledger.backlog.failed())
        if upcoming := list({e.id: e for e in known if not (e.claimed_by or is_set_aside(e))}):
            more = f" and {len(upcoming) - 3} more" if len(upcoming) > 3 else ""
            lines.append(f"for a day of their own: {', '.join(upcoming[:3])}{more}")
        unrun = [r.day for r in self.records if r.reason in ("waiting", "interrupted")]
        if unrun and self.schedule.days:
            lines.append(f"for `solver up` or `solver backfill`: {len(unrun)} from {unrun[0]} on")
        return lines

    @cached_property
    def _running(self) -> set[date]:
        return self.days.running()

    def _explained(self, record: DayRecord) -> DayRecord:
        if record.outcome is not None:
            return record
        reason = self._why_no_outcome(record)
        return record.model_copy(update={"reason": reason, "detail": _WITHOUT_OUTCOME[reason]})

    def _why_no_outcome(self, record: DayRecord) -> str:
        if record.day in self._running:
            return "running"
        if record.problem or record.reason:
            return CANCELLED if record.reason == CANCELLED else "interrupted"
        if due.turn_on(self.schedule, record.day) is None:
            return "not_scheduled"
        is_old = record.day < due.look_back_start(self.schedule, clock.now())
        return "missed" if is_old else "waiting"
