"""The ways in which a day can end, and what each does to its problem."""

from datetime import date, timedelta
from functools import partial
from typing import Any

from solver_dagster.core.errors import SolverError
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.ledger.backlog import Entry
from solver_dagster.core.work.status import Conclusion
from solver_dagster.days.records import KIND, DayRecord, Days

DAYS_PER_PROBLEM = 2
BAD_DAYS_IN_A_ROW = 3
SET_ASIDE, PIPELINE, FOUND_WRONG = "problem", "pipeline", "verify"
REMOVED = "removed_from_remote"
PROBLEM_TAKEN, PASSED_ON = "problem_taken", "claim_passed_on"
VERIFIED = Conclusion(
    "verified",
    "dry_run",
    "every gate passed; a real run publishes it with no new model request",
    {"owed_to_remote": False},
)


def published(
    ledger: Ledger, day: date, problem_id: str, commit: str, url: str | None
) -> Conclusion:
    def finish_problem() -> None:
        ledger.backlog.release(day)
        solved(ledger, problem_id)

    facts = _delivered(ledger, day, problem_id) | {"commit": commit, "url": url}
    return Conclusion("published", "on_main", f"commit {commit[:12]}", facts, finish_problem)


def proposed(ledger: Ledger, day: date, problem_id: str, url: str | None) -> Conclusion:
    def keep_claim() -> None:
        ledger.backlog.release(day)
        ledger.backlog.remember(problem_id, claimed_by=day)

    detail = f"waiting for review at {url}" if url else "its branch is waiting for review"
    facts = _delivered(ledger, day, problem_id) | {"url": url}
    return Conclusion("proposed", "pull_request_open", detail, facts, keep_claim)


def failed(
    ledger: Ledger, day: date, error: SolverError, *, tell_remote: bool, failures: int
) -> Conclusion:
    """For a failure that no run of the day raised."""
    effects = partial(after_failure, ledger, day, tell_remote=tell_remote, failures=failures)
    return Conclusion("failed", error.reason, str(error), record_effects=effects)


def after_failure(ledger: Ledger, day: date, *, tell_remote: bool, failures: int) -> None:
    """Frees the day's problem, which has then failed on at least `failures` days."""
    (days := Days(ledger)).note(day, owed_to_remote=tell_remote)
    ledger.backlog.release(day)
    note_failed_day(ledger, days.get(day), at_least=failures)
    report_bad_days(ledger, day)


def removed(ledger: Ledger, day: date, missing: str) -> Conclusion:
    """The remote lacks what the day published. The day keeps its problem, for a person's retry."""

    def tell() -> None:
        if problem_id := Days(ledger).get(day).problem:
            ledger.backlog.remember(problem_id, claimed_by=day, published_at=None)
        mend = f"To publish it again, run `solver run --day {day} --retry`."
        ledger.inbox.add(KIND, f"{day}/failures", f"{day} is not published: {missing}. {mend}")

    facts = {"commit": None, "url": None, "owed_to_remote": False}
    return Conclusion("failed", REMOVED, missing, facts, tell)


def solved(ledger: Ledger, problem_id: str) -> None:
    ledger.backlog.finish(problem_id)
    ledger.inbox.close(SET_ASIDE, problem_id)


def is_set_aside(entry: Entry) -> bool:
    return len(entry.failed_days or ()) >= DAYS_PER_PROBLEM


def waits_for_a_day(entry: Entry) -> bool:
    """Whether a later day is offered this problem, because it is queued or has failed once."""
    is_offered = entry.queue_position is not None or bool(entry.failed_days)
    return is_offered and not (entry.claimed_by or entry.skipped or is_set_aside(entry))


def problem_is_taken(ledger: Ledger, record: DayRecord) -> bool:
    """Whether a failed day's problem has gone elsewhere, so that a retry would get another."""
    entry = ledger.backlog.get(record.problem) if record.problem else None
    if not (entry and record.outcome == "failed"):
        return False
    return bool(entry.published_at or entry.skipped) or entry.claimed_by not in (None, record.day)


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
            f"or publish your own solution with `solver submit {record.problem} FILE`.",
            group="problems",
        )


def report_bad_days(ledger: Ledger, day: date) -> None:
    """Deferred days do not count, since they go on by themselves."""
    reach = BAD_DAYS_IN_A_ROW - 1
    near = [Days(ledger).get(day + timedelta(days=step)) for step in range(-reach, reach + 1)]
    for start in range(BAD_DAYS_IN_A_ROW):
        row = near[start : start + BAD_DAYS_IN_A_ROW]
        if all(each.outcome == "failed" for each in row):
            days = ", ".join(f"{each.day} {each.outcome} ({each.reason})" for each in row)
            text = f"{BAD_DAYS_IN_A_ROW} days in a row went wrong: {days}."
            ledger.inbox.add(PIPELINE, "bad_days", f"{text} `solver show DAY` has each one.")
            return


def report_recovery(ledger: Ledger) -> None:
    for item in ledger.inbox.of_source(PIPELINE):
        ledger.inbox.close(PIPELINE, item.key)


def _delivered(ledger: Ledger, day: date, problem_id: str) -> dict[str, Any]:
    """Another machine may have delivered the day with another problem, whose facts then count."""
    is_ours = Days(ledger).get(day).problem == problem_id
    return {"owed_to_remote": False} if is_ours else DayRecord(day=day, problem=problem_id).stored()
