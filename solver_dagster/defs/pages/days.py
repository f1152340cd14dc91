"""A day's page: how the day stands and why, what comes next, and each attempt."""

from solver_dagster.core.markdown import link
from solver_dagster.core.work.state import without_reason
from solver_dagster.days.endings import is_set_aside, problem_is_taken, waits_for_a_day
from solver_dagster.days.records import DayRecord
from solver_dagster.defs.days import views
from solver_dagster.defs.markdown import Metadata, entries, paragraphs
from solver_dagster.defs.names import Names
from solver_dagster.defs.pages.colours import Colour, Sheet
from solver_dagster.views.day import solve_of
from solver_dagster.views.overview import state_of
from solver_dagster.views.status import StatusView
from solver_dagster.views.work import WorkView


def day_sheet(names: Names, status: StatusView, record: DayRecord, view: WorkView) -> Sheet:
    page = summary(names, status, record, view)
    if solve := solve_of(status.ledger, record):
        page |= {"title": solve.problem.title} | views.account(solve)
    elif record.problem:
        page["note"] = views.RECOVERED
    colour: Colour = (
        "green" if record.outcome == "published" else "red" if view.has_failed else "grey"
    )
    return Sheet(page, colour)


def summary(names: Names, status: StatusView, record: DayRecord, view: WorkView) -> Metadata:
    until = view.outlook.at if view.state == "deferred" else None
    facts = {
        "outcome": state_of(record),
        "reason": record.reason if record.outcome else None,
        "detail": status.local.within(without_reason(record.detail, record.reason)),
        "waits_until": until and status.local(until),
        "problem": record.problem,
    }
    shown: Metadata = {name: fact for name, fact in facts.items() if fact}
    if record.outcome == "published":
        return shown | entries("next_step", [f"None: it is in {link(record.detail, record.url)}."])
    run = names.job_link("Run this day", "daily", f"?partition={record.day}")
    actions = [run, names.launch_link("Dry run", "dry_run", "verify_day", day=str(record.day))]
    if record.outcome == "proposed":
        actions = [link("The pull request", record.url)]
    words = (
        after_failure(status, record)
        if record.outcome == "failed"
        else view.next_step(status.local)
    )
    return shown | paragraphs("next_step", words, " · ".join(actions))


def after_failure(status: StatusView, record: DayRecord) -> str:
    """What becomes of a failed day's problem."""
    stays = "The day stays failed unless you run it again."
    if not (entry := record.problem and status.ledger.backlog.get(record.problem)):
        return stays
    if problem_is_taken(status.ledger, record):
        return f"{stays} It then takes another problem, because this one has been taken or skipped."
    own = f"To publish a solution of your own, use `solver submit {entry.id} FILE`."
    if is_set_aside(entry):
        return f"{stays} Its problem is set aside until `solver add {entry.id}` queues it. {own}"
    if not waits_for_a_day(entry):
        return f"{stays} {own}"
    is_second = status.workspace.settings.leetcode.source == "daily" and not entry.queue_position
    which = " that cannot use LeetCode's daily problem" * is_second
    return f"Its problem goes on by itself on a later day{which}. {stays} {own}"
