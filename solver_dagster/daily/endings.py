"""How a day ends. Each outcome is one transaction with what it does to the day's problem."""

from datetime import date, timedelta

from solver_dagster import clock
from solver_dagster.daily import setbacks
from solver_dagster.daily.days import DayRecord, Days, Outcome
from solver_dagster.errors import BadInput, SolverError, Unavailable
from solver_dagster.ledger import Ledger

FIRST_PAUSE = timedelta(minutes=5)
LONGEST_PAUSE = timedelta(hours=6)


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
        setbacks.count_failure(ledger, record, at_least=failures)
        setbacks.report_bad_days(ledger, day)


def deferred(ledger: Ledger, day: date, error: SolverError) -> None:
    """Unless the error says when to come back, each pause is twice the last."""
    with ledger.atomic():
        deferrals = Days(ledger).get(day).deferrals
        pause = min(FIRST_PAUSE * 2 ** min(deferrals, 10), LONGEST_PAUSE)
        named = error.not_before if isinstance(error, Unavailable) else None
        waiting = {"not_before": named or clock.now() + pause, "deferrals": deferrals + 1}
        _end(ledger, day, "deferred", error.reason, str(error), **waiting)
        if isinstance(error, BadInput):
            setbacks.report_bad_input(ledger, error)
        setbacks.report_bad_days(ledger, day)


def solved(ledger: Ledger, problem_id: str) -> None:
    ledger.backlog.finish(problem_id)
    ledger.inbox.close(setbacks.SET_ASIDE, problem_id)


def _follow_remote(ledger: Ledger, day: date, problem_id: str) -> None:
    """Another machine may have delivered this day with another problem."""
    ledger.backlog.release(day)
    if Days(ledger).get(day).problem != problem_id:
        Days(ledger).put(DayRecord(day=day, problem=problem_id))


def _end(
    ledger: Ledger, day: date, outcome: Outcome, reason: str, detail: str, **more: object
) -> DayRecord:
    fresh = {"not_before": None, "deferrals": 0, "owed_to_remote": False} | more
    return Days(ledger).update(day, outcome=outcome, reason=reason, detail=detail, **fresh)
