"""`solver worker`."""

from typing import Annotated

import typer

from solver_dagster.cli.context import open_workspace
from solver_dagster.cli.output import say

app = typer.Typer()


@app.command()
def worker(
    context: typer.Context,
    slots: Annotated[int, typer.Option(min=1, max=64, help="How many days run at once.")] = 1,
) -> None:
    """Run the days that `solver up` on another machine hands out."""
    workspace = open_workspace(context)
    from solver_dagster import definitions  # noqa: F401  Imported once here, not in every run.
    from solver_dagster.defs.cluster.worker import work

    work(workspace, slots, lambda: say("The worker is ready (Ctrl-C stops it)."))
    say("Stopped.")
