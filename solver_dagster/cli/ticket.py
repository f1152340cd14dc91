"""`solver ticket`."""

import sys
from typing import Annotated

import typer

from solver_dagster.agents.tickets.event import key_in_event
from solver_dagster.agents.tickets.record import CONVERSATIONS, NotDelivered, TicketRecord
from solver_dagster.agents.tickets.ticket import parse_key
from solver_dagster.agents.tools.transcript import Transcript
from solver_dagster.cli.context import AsJson, launcher, open_workspace
from solver_dagster.cli.output import finish, print_error, print_json, print_table, say
from solver_dagster.cli.progress import showing_progress
from solver_dagster.core.config.secrets import redact
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger import Ledger

commands = typer.Typer(help="Turn Jira tickets into pull requests.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(commands, name="ticket")

Key = Annotated[str, typer.Argument(metavar="KEY", help="The ticket's key, such as ENG-7.")]


@commands.command()
def run(context: typer.Context, key: Key, as_json: AsJson = False) -> None:
    """Take one ticket to a draft pull request, or hand it to a person."""
    _take(context, key, as_json=as_json)


def _take(context: typer.Context, key: str, *, as_json: bool, for_event: bool = False) -> None:
    from solver_dagster.defs.tickets import launch

    key, workspace = parse_key(key), open_workspace(context)
    with showing_progress(), launcher(workspace) as dagster:
        record = launch(dagster, key, for_event=for_event)
    if as_json:
        print_json(record.report())
    elif record.exit_status:
        print_error(NotDelivered(record))
    else:
        say(record)
    finish([record.exit_status])


@commands.command()
def webhook(
    context: typer.Context,
    signature: Annotated[str, typer.Option(help="The value of the header X-Hub-Signature.")],
    as_json: AsJson = False,
) -> None:
    """Check the signature of a Jira webhook's body on standard input, and run its ticket."""
    _take(context, key_in_event(sys.stdin.buffer, signature), as_json=as_json, for_event=True)


@commands.command()
def check(
    context: typer.Context,
    project: Annotated[
        str, typer.Argument(metavar="PROJECT", help="The project's key, such as ENG.")
    ],
    afresh: Annotated[
        bool, typer.Option("--afresh", help="Run `setup` even if its result is up to date.")
    ] = False,
) -> None:
    """Run a project's `setup` and `checks` on the untouched repository, with no model."""
    from solver_dagster.agents.tickets.checkup import check_project
    from solver_dagster.agents.tickets.setup import SetupFailed

    try:
        with showing_progress():
            checkup = check_project(open_workspace(context), project, afresh=afresh)
    except SetupFailed as error:
        print_error(error)
        finish([1])
    for result in checkup.results:
        say(redact(f"{result}\n"))
    say(redact(str(checkup)), style="red" if checkup.failure else "green")
    finish([1 if checkup.failure else 0])


@commands.command("list")
def list_(context: typer.Context, as_json: AsJson = False) -> None:
    """List each version of a ticket that was taken, with its triage and its outcome."""
    records = TicketRecord.every(Ledger.open(open_workspace(context)))
    if as_json:
        for record in records:
            print_json(record.report())
    elif records:
        print_table(
            ["Ticket", "Revision", "Triage", "Outcome", "Reason", "Proof", "Pull request"],
            (
                [r.key, r.revision[:8], r.triage, r.outcome, r.reason, r.proof_kind, r.link]
                for r in records
            ),
        )
    else:
        say("No ticket has been taken yet. `solver ticket run KEY` takes one.")


@commands.command()
def show(context: typer.Context, key: Key) -> None:
    """Show a ticket's latest outcome, and all that the model was told and did."""
    key, ledger = parse_key(key), Ledger.open(open_workspace(context))
    records = [record for record in TicketRecord.every(ledger) if record.key == key]
    if not records:
        raise BadInput(f"{key} has not been taken; `solver ticket run {key}` takes it")
    say(records[-1], style="bold")
    for name in CONVERSATIONS:
        if (transcript := Transcript.load(ledger, records[-1].work, name)).entries:
            say(f'\nThe conversation "{name}"', style="bold")
            say(transcript)
