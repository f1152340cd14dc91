"""`solver run` and `solver backfill`."""

import gc
from datetime import date
from typing import Annotated

import typer

from solver_dagster.cli.context import AsJson, DryRun, open_workspace
from solver_dagster.cli.days import print_day
from solver_dagster.cli.output import finish, print_error, print_json, warn
from solver_dagster.cli.progress import showing_progress
from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput, SolverError
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.work.state import cause_of
from solver_dagster.days.due import check_in_range, days_between, parse_day
from solver_dagster.days.records import DayRecord, Days
from solver_dagster.host.day_runner import DayRunner
from solver_dagster.views.overview import learn_from_remote

app = typer.Typer()

Retry = Annotated[bool, typer.Option("--retry", help="Try a failed day again.")]


@app.command()
def run(
    context: typer.Context,
    day: Annotated[
        str, typer.Option(metavar="D", help="The day in UTC, such as 2026-12-25.")
    ] = "today",
    dry_run: DryRun = False,
    retry: Retry = False,
    as_json: AsJson = False,
) -> None:
    """Run one day: claim a problem, solve it, verify the solution and publish it."""
    workspace, wanted = open_workspace(context), parse_day(day)
    check_in_range(workspace.settings.schedule, wanted)
    _confirm_published(workspace, [wanted])
    with showing_progress(), DayRunner(workspace) as runner:
        record, error = runner.run(wanted, dry_run=dry_run, retry=retry)
    finish([_report(record, error, as_json)])


@app.command()
def backfill(
    context: typer.Context,
    first: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="D", help="The first day to run. By default, the schedule's start."
        ),
    ] = None,
    last: Annotated[str, typer.Option("--to", metavar="D", help="The last day to run.")] = "today",
    dry_run: DryRun = False,
    retry: Retry = False,
    as_json: AsJson = False,
) -> None:
    """Run each day in a range, oldest first."""
    workspace = open_workspace(context)
    schedule = workspace.settings.schedule
    start = parse_day(first) if first else min(schedule.start, clock.today())
    end = parse_day(last)
    for day in (start, end):
        check_in_range(schedule, day)
    if start > end:
        raise BadInput(f"--from {start} is after --to {end}", reason="day_out_of_range")
    days, statuses = list(days_between(start, end)), []
    _confirm_published(workspace, days)
    with showing_progress(len(days)) as advance, DayRunner(workspace) as runner:
        for day in days:
            record, error = runner.run(day, dry_run=dry_run, retry=retry)
            statuses.append(_report(record, error, as_json))
            if error and cause_of(error) == "setup" and day < end:
                warn(
                    f"stopped at {day}, since the days after it would meet the same fault; "
                    "correct it and run the same command again"
                )
                break
            advance()
            gc.collect()  # A run leaves cycles, which would pile up and scatter the heap.
    finish(statuses)


def _confirm_published(workspace: Workspace, days: list[date]) -> None:
    """A published day is not run again, so check here that the remote still has it."""
    if not Days(Ledger.open(workspace)).with_outcome("published").isdisjoint(days):
        learn_from_remote(workspace, warn)


def _report(record: DayRecord, error: SolverError | None, as_json: bool) -> int:
    """Prints the day, and returns its exit status."""
    if as_json:
        print_json(record.summary())
    else:
        print_day(record)
    if record.exit_status == 0:
        if error:
            warn(error)
        return 0
    if record.outcome == "failed" and (error is None or error.reason == record.reason):
        mend = f"`solver show {record.day}` has the evidence, and --retry tries again"
        error = SolverError(f"{record.detail}\n{mend}")
    if error:
        print_error(error)
    return error.exit_status if error else record.exit_status
