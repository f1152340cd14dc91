"""`solver status`."""

from typing import Annotated

import typer

from solver_dagster.agents.tasks.catalogue import Catalogue
from solver_dagster.cli.context import AsJson, open_workspace
from solver_dagster.cli.days import print_calendar, print_day
from solver_dagster.cli.output import print_json, print_table, say, warn
from solver_dagster.core import clock
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.models.budget import ModelBudget, Spending
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.views.overview import open_overview
from solver_dagster.views.status import view_status

app = typer.Typer()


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
    days = open_overview(workspace, warn, fetch=fetch)
    if as_json:
        for record in days.records:
            print_json(record.summary())
        return
    try:
        tasks = Catalogue(workspace).read_all()
    except BadInput as error:
        warn(f"the scheduled tasks are left out: {error}")
        tasks = []
    view = view_status(workspace, ledger := Ledger.open(workspace), days, tasks)
    print_calendar(days)
    if latest := days.latest:
        say("\nLatest days", style="bold")
        for record in latest:
            print_day(record)
    if view.paused:
        say(f"\nPaused: {', '.join(view.paused)}", style="bold")
    waits = view.waits + ([f"on you: {len(view.inbox)} in `solver inbox`"] if view.inbox else [])
    say("\nWaiting" if waits else "\nNothing is waiting.", style="bold")
    for line in waits:
        say(line)
    if view.budgets:
        say()
        columns = ["Request budget today", "used", "limit", "kept for the schedule", "resets", ""]
        print_table(columns, map(_budget_row, view.budgets))
    if spending := Gateway(workspace, ledger).spending():
        say()
        print_table(["Spent in all", "requests", "tokens", "cost"], map(_spending_row, spending))


def _budget_row(it: ModelBudget) -> list[object]:
    limit = "none" if it.limit is None else it.limit
    return [it.model, it.used, limit, it.reserved, clock.stamp(it.resets_at), it.refusal]


def _spending_row(it: Spending) -> list[object]:
    cost = "no price set" if it.cost is None else f"{it.cost:.4f}"
    return [it.model, it.requests, f"{it.tokens.total:,}", cost]
