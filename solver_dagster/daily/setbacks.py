"""Problems that failed, and the inbox items that tell a person when days keep going wrong."""

from collections.abc import Iterable
from datetime import date, timedelta

from solver_dagster.daily.days import DayRecord, Days
from solver_dagster.errors import BadInput
from solver_dagster.ledger import Ledger
from solver_dagster.ledger.backlog import Entry

DAYS_PER_PROBLEM = 2
BAD_DAYS_IN_A_ROW = 3
SET_ASIDE, PIPELINE = "problem", "pipeline"


def is_set_aside(entry: Entry) -> bool:
    return len(entry.failed_days or ()) >= DAYS_PER_PROBLEM


def count_failure(ledger: Ledger, record: DayRecord, *, at_least: int = 1) -> None:
    """Running a day again does not count twice. `at_least` sets a problem aside sooner."""
    if record.problem is None:
        return
    days = sorted({*(ledger.backlog.remember(record.problem).failed_days or ()), str(record.day)})
    days += days[-1:] * (at_least - len(days))
    if is_set_aside(ledger.backlog.remember(record.problem, failed_days=days, queue_position=None)):
        ledger.inbox.add(
            SET_ASIDE,
            record.problem,
            f"{record.problem} was set aside after {record.day} failed: {record.detail}\n"
            f"See `solver show {record.day}`. Queue it again with `solver add {record.problem}`, "
            f"or publish your own solution with `solver submit {record.problem} FILE.rs`.",
            group="problems",
        )


def report_bad_input(ledger: Ledger, error: BadInput) -> None:
    """Waiting does not mend a bad key or a broken file."""
    ledger.inbox.add(PIPELINE, error.reason, f"Days cannot go on until this is mended: {error}")


def report_bad_days(ledger: Ledger, day: date) -> None:
    reach = BAD_DAYS_IN_A_ROW - 1
    near = [Days(ledger).get(day + timedelta(days=step)) for step in range(-reach, reach + 1)]
    for start in range(BAD_DAYS_IN_A_ROW):
        if all(map(_is_bad, row := near[start : start + BAD_DAYS_IN_A_ROW])):
            ledger.inbox.add(PIPELINE, "bad_days", _describe(row))
            return


def report_recovery(ledger: Ledger) -> None:
    for item in ledger.inbox.of_source(PIPELINE):
        ledger.inbox.close(PIPELINE, item.key)


def _is_bad(record: DayRecord) -> bool:
    return record.outcome in ("failed", "deferred") and record.reason != "off_peak"


def _describe(row: Iterable[DayRecord]) -> str:
    days = ", ".join(f"{record.day} {record.outcome} ({record.reason})" for record in row)
    return f"{BAD_DAYS_IN_A_ROW} days in a row went wrong: {days}. `solver show DAY` has each one."
