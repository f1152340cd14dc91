"""A day's page: how the day stands and why, what comes next, and each attempt."""

from solver_dagster.core import clock
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.markdown import link, prose
from solver_dagster.days.records import DayRecord
from solver_dagster.defs.days import views
from solver_dagster.defs.markdown import Metadata, entries
from solver_dagster.defs.names import Names
from solver_dagster.views.day import NextStep, next_step, solve_of
from solver_dagster.views.overview import state_of


def day_page(
    names: Names, ledger: Ledger, record: DayRecord, *, starts_by_itself: bool
) -> Metadata:
    page = summary(names, record, starts_by_itself=starts_by_itself)
    if (solve := solve_of(ledger, record)) is None:
        return page | ({"note": views.RECOVERED} if record.problem else {})
    return page | {"title": solve.problem.title} | views.account(solve)


def summary(names: Names, record: DayRecord, *, starts_by_itself: bool) -> Metadata:
    facts = {
        "outcome": state_of(record),
        "reason": record.reason if record.outcome else None,
        "detail": record.detail,
        "waits_until": record.not_before and clock.stamp(record.not_before),
        "problem": record.problem,
    }
    shown = {name: fact for name, fact in facts.items() if fact}
    step = next_step(record, starts_by_itself=starts_by_itself)
    return shown | entries("next_step", [_in_words(names, step, record)])


def _in_words(names: Names, step: NextStep, record: DayRecord) -> str:
    run = names.job_link("Run this day", "daily", f"?partition={record.day}")
    either = f"{run} · {names.launch_link('Dry run', 'dry_run', 'verify_day', day=str(record.day))}"
    own = prose(f"Or publish a solution of your own: `solver submit {record.problem} FILE.rs`.")
    return {
        "done": f"None: it is published, in {link(record.detail, record.url)}.",
        "review": f"Review {link('its pull request', record.url)}. A merge publishes the day.",
        "running": "None: it is running.",
        "publish": f"It stays unpublished until you run it. {run}",
        "retry": f"It runs again only if you ask. {either}\n\n{own}",
        "run": f"It waits for you to run it. {either}",
        "goes_on": f"It goes on by itself; mend the cause if it is yours to mend. {either}",
    }[step]
