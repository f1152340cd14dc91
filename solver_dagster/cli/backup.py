"""`solver backup` and `solver restore`."""

from pathlib import Path
from typing import Annotated

import typer

from solver_dagster.cli.context import open_workspace
from solver_dagster.cli.output import say
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.ledger.backup import Backups
from solver_dagster.core.ledger.ledger import FILE_NAME

app = typer.Typer()


@app.command()
def backup(
    context: typer.Context,
    only_list: Annotated[
        bool, typer.Option("--list", help="List the backups, newest first, and make none.")
    ] = False,
) -> None:
    """Back up the ledger (the database of all work) now. A daily backup is made automatically."""
    workspace = open_workspace(context)
    backups = _backups_of(workspace)
    if only_list:
        for path in backups.all():
            say(path)
    else:
        Ledger.open(workspace)
        say(backups.make())


@app.command()
def restore(
    context: typer.Context,
    file: Annotated[
        Path | None,
        typer.Argument(
            exists=True, dir_okay=False, help="By default, the backup that holds all the work."
        ),
    ] = None,
) -> None:
    """Put a backup in the ledger's place. The present ledger is kept beside it."""
    workspace = open_workspace(context)
    source, contents, replaced = _backups_of(workspace).restore(file)
    say(f"Restored {source} ({contents}).")
    if replaced:
        say(f"The ledger that it replaces is kept as {replaced}.")
    Ledger.open(workspace)  # An older one is migrated, and a newer one refused, now and not later.
    say("The next run learns from the remote what was published after this backup was made.")


def _backups_of(workspace: Workspace) -> Backups:
    if workspace.settings.ledger.url_env:
        raise BadInput("this ledger is on PostgreSQL; use pg_dump and pg_restore")
    return Backups(workspace.state / FILE_NAME)
