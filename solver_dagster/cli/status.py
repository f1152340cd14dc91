"""`solver status`."""

from collections import Counter
from typing import Annotated

import typer

from solver_dagster.cli.context import AsJson, open_workspace
from solver_dagster.cli.day_views import MARKS, print_calendar, print_day, state_of
from solver_dagster.cli.output import print_json, print_table, say, warn
from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import SolverError
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.core.work.pausing import what_is_paused
from solver_dagster.days import records
from solver_dagster.days.overview import Overview

app = typer.Typer()

_LINES_SHOWN = 7


@app.command()
def status(
    context: typer.Context,
    fetch: Annotated[
        bool, typer.Option("--fetch", help="First read what others did on the remote.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show the calendar of days, what is waiting, and today's request budget."""
    workspace = open_workspace(context)
    overview = open_overview(workspace, fetch=fetch)
    if as_json:
        for record in overview.records:
            print_json(record.summary())
        return
    print_days(overview)
    _print_latest(overview)
    ledger = Ledger.open(workspace)
    if paused := what_is_paused(workspace, ledger):
        say(f"\nPaused: {', '.join(paused)}", style="bold")
    _print_waiting(ledger, overview)
    _print_models(Gateway(workspace, ledger))


def open_overview(workspace: Workspace, *, fetch: bool = False) -> Overview:
    """A new ledger, as after `.solver/` was deleted, first learns what the remote knows."""
    ledger = Ledger.open(workspace)
    if fetch or ledger.records.get(records.REMOTE, "read_at") is None:
        learn_from_remote(workspace)
    return Overview(workspace.settings.schedule, records.Days(ledger))


def learn_from_remote(workspace: Workspace) -> None:
    from solver_dagster.days.recovery import read_remote
    from solver_dagster.days.services import Services

    try:
        read_remote(Services(workspace))
    except SolverError as error:
        warn(f"showing the ledger alone, as the remote could not be read: {error}")


def print_days(overview: Overview) -> None:
    if not overview.records:
        say(f"The first day is {overview.schedule.start}.")
        return
    print_calendar(overview.records)
    counts = Counter(map(state_of, overview.records))
    totals = ", ".join(f"{counts[state]} {state}" for state in MARKS if counts[state])
    say(f"\nStreak: {overview.streak}. In all: {totals or 'no days'}.")


def _print_latest(overview: Overview) -> None:
    if ended := [record for record in overview.records if record.outcome]:
        say("\nLatest days", style="bold")
        for record in ended[-_LINES_SHOWN:]:
            print_day(record)


def _print_waiting(ledger: Ledger, overview: Overview) -> None:
    lines = overview.waits(ledger)
    if items := ledger.inbox.waiting():
        lines.append(f"on you: {len(items)} in `solver inbox`")
    say("\nWaiting" if lines else "\nNothing is waiting.", style="bold")
    for line in lines:
        say(line)


def _print_models(gateway: Gateway) -> None:
    if budgets := gateway.budget():
        say()
        print_table(
            ["Request budget today", "used", "limit", "kept for the schedule", "resets", ""],
            (
                [
                    each.model,
                    each.used,
                    "none" if each.limit is None else each.limit,
                    each.reserved,
                    clock.stamp(each.resets_at),
                    each.refusal,
                ]
                for each in budgets
            ),
        )
    if spending := gateway.spending():
        say()
        print_table(
            ["Spent in all", "requests", "tokens", "cost"],
            (
                [
                    each.model,
                    each.requests,
                    f"{each.tokens.total:,}",
                    "no price set" if each.cost is None else f"{each.cost:.4f}",
                ]
                for each in spending
            ),
        )
