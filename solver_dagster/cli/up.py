"""`solver up` and `solver worker`."""

from typing import Annotated

import typer

from solver_dagster.cli.context import open_workspace
from solver_dagster.cli.output import say
from solver_dagster.core.errors import Busy
from solver_dagster.core.ledger import Ledger, WorkKey

app = typer.Typer()


@app.command()
def up(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The UI's port.")] = 3000,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Also serve this host name, as behind a proxy. May be repeated."
        ),
    ] = None,
) -> None:
    """Run the schedule and the sensors, and serve Dagster's UI on 127.0.0.1."""
    from solver_dagster.defs.names import STATUS_PATH
    from solver_dagster.host.serve import serve

    workspace = open_workspace(context)
    ledger, daemon = Ledger.open(workspace), WorkKey("daemon", "up")
    if ledger.work.is_leased(daemon):
        raise Busy(f"`solver up` is already running for {workspace.root}; stop that one first")
    with ledger.work.lease(daemon):
        say("Starting Dagster...")
        serve(
            workspace,
            port,
            lambda url: say(f"The UI is ready at {url}{STATUS_PATH} (Ctrl-C stops it)."),
            allow_host or (),
        )
    say("Stopped.")


@app.command()
def worker(
    context: typer.Context,
    slots: Annotated[int, typer.Option(min=1, max=64, help="How many days run at once.")] = 1,
) -> None:
    """Run the days that `solver up` on another machine hands out."""
    workspace = open_workspace(context)
    from solver_dagster import definitions  # noqa: F401  Imported once here, not in every run.
    from solver_dagster.host.worker import work

    work(workspace, slots, lambda: say("The worker is ready (Ctrl-C stops it)."))
    say("Stopped.")
