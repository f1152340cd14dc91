"""What a day's ending does to its problem, in one transaction with the outcome."""

from datetime import date, timedelta

from solver_dagster.core.errors import SolverError
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.ledger.backlog import Entry
from solver_dagster.core.models import off_peak
from solver_dagster.core.work.item import WorkItem
from solver_dagster.days.records import KIND, DayRecord, Days, Outcome, key_of

DAYS_PER_PROBLEM = 2
BAD_DAYS_IN_A_ROW = 3
SET_ASIDE, PIPELINE = "problem", "pipeline"
REMOVED = "removed_from_remote"


def published(ledger: Ledger, day: date, problem_id: str, commit: str, url: str | None) -> None:
    with ledger.atomic():
        _follow_remote(ledger, day, problem_id)
        _end(ledger, day, "published", "on_main", f"commit {commit[:12]}", commit=commit, url=url)
        solved(ledger, problem_id)


def proposed(ledger: Ledger, day: date, problem_id: str, url: str | None) -> None:
    with ledger.atomic():
        _follow_remote(ledger, day, problem_id)
        ledger.backlog.remember(problem_id, claimed_by=day)
        detail = f"waiting for review at {url}" if url else "its branch is waiting for review"
        _end(ledger, day, "proposed", "pull_request_open", detail, url=url)


def verified(ledger: Ledger, day: date) -> None:
    detail = "every gate passed; a real run publishes it with no new model request"
    _end(ledger, day, "verified", "dry_run", detail)


def failed(
    ledger: Ledger, day: date, error: SolverError, *, tell_remote: bool, failures: int = 1
) -> None:
    with ledger.atomic():
        record = _end(ledger, day, "failed", error.reason, str(error), owed_to_remote=tell_remote)
        ledger.backlog.release(day)
        note_failed_day(ledger, record, at_least=failures)
        report_bad_days(ledger, day)


def removed(ledger: Ledger, day: date, missing: str) -> None:
    """The remote lacks what the day published. It keeps its problem, for a person's retry."""
    with ledger.atomic():
        record = _end(ledger, day, "failed", REMOVED, missing, commit=None, url=None)
        if record.problem:
            ledger.backlog.remember(record.problem, claimed_by=day, published_at=None)
        mend = f"Nothing is pushed back unasked: `solver run --day {day} --retry` does that."
        ledger.inbox.add(KIND, f"{day}/failures", f"{day} is not published: {missing}. {mend}")


def solved(ledger: Ledger, problem_id: str) -> None:
    ledger.backlog.finish(problem_id)
    ledger.inbox.close(SET_ASIDE, problem_id)


def is_set_aside(entry: Entry) -> bool:
    return len(entry.failed_days or ()) >= DAYS_PER_PROBLEM


def note_failed_day(ledger: Ledger, record: DayRecord, *, at_least: int = 1) -> None:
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


def report_bad_days(ledger: Ledger, day: date) -> None:
    reach = BAD_DAYS_IN_A_ROW - 1
    near = [Days(ledger).get(day + timedelta(days=step)) for step in range(-reach, reach + 1)]
    for start in range(BAD_DAYS_IN_A_ROW):
        if all(map(_is_bad, row := near[start : start + BAD_DAYS_IN_A_ROW])):
            days = ", ".join(f"{each.day} {each.outcome} ({each.reason})" for each in row)
            text = f"{BAD_DAYS_IN_A_ROW} days in a row went wrong: {days}."
            ledger.inbox.add(PIPELINE, "bad_days", f"{text} `solver show DAY` has each one.")
            return


def report_recovery(ledger: Ledger) -> None:
    for item in ledger.inbox.of_source(PIPELINE):
        ledger.inbox.close(PIPELINE, item.key)


def _is_bad(record: DayRecord) -> bool:
    return record.outcome in ("failed", "deferred") and record.reason != off_peak.REASON


def _follow_remote(ledger: Ledger, day: date, problem_id: str) -> None:
    """Another machine may have delivered this day with another problem."""
    ledger.backlog.release(day)
    if Days(ledger).get(day).problem != problem_id:
        Days(ledger).put(DayRecord(day=day, problem=problem_id))


def _end(
    ledger: Ledger, day: date, outcome: Outcome, reason: str, detail: str, **more: object
) -> DayRecord:
    with ledger.atomic():
        WorkItem(ledger, key_of(day)).finish(outcome, reason, detail)
        return Days(ledger).update(day, **{"owed_to_remote": False} | more)
