"""`solver status`."""

from typing import Annotated

import typer

from solver_dagster.cli.context import AsJson, open_workspace
from solver_dagster.cli.days import print_calendar, print_day
from solver_dagster.cli.output import print_json, print_table, say, warn
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.models.budget import ModelBudget, Spending
from solver_dagster.core.models.gateway import Gateway
from solver_dagster.core.text import short_line
from solver_dagster.core.work.agenda import report_settings
from solver_dagster.core.work.pausing import is_attended
from solver_dagster.views.inbox import most_urgent
from solver_dagster.views.overview import open_overview
from solver_dagster.views.routines import most_pressing
from solver_dagster.views.status import (
    NOTHING_WAITS,
    StatusView,
    first_few,
    reserve_of,
)
from solver_dagster.views.times import LocalTime

app = typer.Typer()

_SHOWN = 10


@app.command()
def status(
    context: typer.Context,
    fetch: Annotated[
        bool, typer.Option("--fetch", help="First read what others did on the remote.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show what waits on you, what happens next, the calendar and the request budget."""
    workspace = open_workspace(context)
    days = open_overview(workspace, warn, fetch=fetch)
    if as_json:
        for record in days.records:
            print_json(record.summary())
        return
    report_settings(ledger := Ledger.open(workspace), None)
    view = StatusView(workspace, ledger)
    print_calendar(days)
    if view.solved_without_a_day:
        say(view.solved_without_a_day)
    if latest := days.latest:
        say("\nLatest days", style="bold")
        for record in latest:
            print_day(record)
    _print_other_work(view)
    if view.paused:
        say(f"\nPaused: {first_few(view.paused, _SHOWN)}", style="bold")
    say("\nNext", style="bold")
    for line in (view.next_day, *view.waits):
        say(line)
    if not is_attended(workspace, ledger):
        say("`solver up` is not running, and nothing starts by itself until it is.", style="yellow")
    _print_budget(view)
    _print_waiting_on_you(view)  # Last, where a terminal leaves it in sight.


def _print_other_work(view: StatusView) -> None:
    if view.routines:
        say("\nDuties and scheduled tasks", style="bold")
    for it in most_pressing(view.routines)[:_SHOWN]:
        style = "red" if it.needs_attention else None
        say(f"{it.view.title}: {it.view.state}{it.in_words(view.local)}", style=style)
    if len(view.routines) > _SHOWN:
        more = len(view.routines) - _SHOWN
        say(f"and {more:,} more, in `solver duty list` and `solver automation list`")
    if view.tickets or view.jira_outage:
        say("\nTickets", style="bold")
    if outage := view.jira_outage:
        say(f"Jira cannot be polled: {view.local.within(outage.detail)}", style="red")
    for ticket in view.tickets[:_SHOWN]:
        say(f"{ticket.record.key}: {ticket.view.state}  {ticket.record.link or ''}".rstrip())
    if len(view.tickets) > _SHOWN:
        say(f"and {len(view.tickets) - _SHOWN:,} more, in `solver ticket list`")


def _print_waiting_on_you(view: StatusView) -> None:
    say(f"\n{NOTHING_WAITS if view.is_all_well else 'Waiting on you'}", style="bold")
    for item in most_urgent(view.inbox)[:_SHOWN]:
        text = short_line(item.text(view.local), 600)
        say(f"{item.item.id}. {item.kind}, {item.about}: {text}")
    for stopped in view.stopped:
        say(f"{stopped.names}: {stopped.words}")
    if view.inbox:
        say(f"`solver inbox` has {len(view.inbox):,} in full, and `solver answer` answers them.")


def _print_budget(view: StatusView) -> None:
    if budgets := view.budgets:
        say()
        columns = ["Request budget today", "used", "limit", "resets", ""]
        print_table(columns, (_budget_row(it, view.local) for it in budgets))
    if reserve := reserve_of(budgets):
        say(reserve)
    if spending := Gateway(view.workspace, view.ledger).spending():
        say()
        print_table(["Spent in all", "requests", "tokens", "cost"], map(_spending_row, spending))


def _budget_row(it: ModelBudget, local: LocalTime) -> list[object]:
    limit = "none" if it.limit is None else it.limit
    return [it.model, it.used, limit, local(it.resets_at), it.refusal]


def _spending_row(it: Spending) -> list[object]:
    cost = "no price set" if it.cost is None else f"{it.cost:.4f}"
    return [it.model, it.requests, f"{it.tokens.total:,}", cost]
