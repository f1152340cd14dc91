"""A day's account: how it stands, why, what comes next, and each attempt."""

from solver_dagster.core import clock
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.markdown import link, prose
from solver_dagster.core.work.status import CRASHED
from solver_dagster.days.records import DayRecord
from solver_dagster.days.solve_record import SolveRecord
from solver_dagster.defs.days import views
from solver_dagster.defs.markdown import Metadata, entries, job_link, launch_link


def day_page(ledger: Ledger, record: DayRecord, *, starts_by_itself: bool) -> Metadata:
    page = summary(record, starts_by_itself=starts_by_itself)
    if record.solve_name is None:
        return page | ({"note": views.RECOVERED} if record.problem else {})
    solve = SolveRecord(ledger, record.solve_name)
    return page | {"title": solve.problem.title} | views.account(solve)


def summary(record: DayRecord, *, starts_by_itself: bool) -> Metadata:
    facts = {
        "outcome": record.outcome or record.reason,
        "reason": record.reason if record.outcome else None,
        "detail": record.detail,
        "waits_until": record.not_before and clock.stamp(record.not_before),
        "problem": record.problem,
    }
    shown = {name: fact for name, fact in facts.items() if fact}
    return shown | entries("next_step", [_next_step(record, starts_by_itself)])


def _next_step(record: DayRecord, starts_by_itself: bool) -> str:
    run = job_link("Run this day", "daily", f"?partition={record.day}")
    dry_run = launch_link("Dry run", "dry_run", "verify_day", day=str(record.day))
    if record.outcome == "published":
        return f"None: it is published, in {link(record.detail, record.url)}."
    if record.outcome == "proposed":
        return f"Review {link('its pull request', record.url)}. A merge publishes the day."
    if record.reason == "running":
        return "None: it is running."
    if record.outcome == "verified":
        return f"It stays unpublished until you run it. {run}"
    if record.outcome == "failed":
        own = prose(f"Or publish a solution of your own: `solver submit {record.problem} FILE.rs`.")
        return f"It runs again only if you ask. {run} · {dry_run}\n\n{own}"
    if record.reason in (CRASHED, "cancelled") or not starts_by_itself:
        return f"It waits for you to run it. {run} · {dry_run}"
    return f"It goes on by itself; mend the cause if it is yours to mend. {run} · {dry_run}"
