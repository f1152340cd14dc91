"""`solver pages`."""

from typing import Annotated

import typer

from solver_dagster.cli.context import AsJson, open_workspace
from solver_dagster.cli.output import finish, print_error, print_json, say
from solver_dagster.days.publishing.publication import Revision
from solver_dagster.days.publishing.repository import SolutionsRepository

app = typer.Typer()

_PATHS_SHOWN = 20
_OUTCOMES = {"verified": "Would write", "proposed": "Proposed", "published": "Published"}


@app.command()
def pages(
    context: typer.Context,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List what would change, and change nothing.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write the page of each published problem from its files, and the README's table."""
    revision, faults = SolutionsRepository(open_workspace(context)).write_pages(dry_run=dry_run)
    for fault in faults:
        print_error(fault)
    if as_json:
        print_json(revision.model_dump())
    elif changed := revision.changed:
        say(describe_revision(revision))
        for path in changed[:_PATHS_SHOWN]:
            say(f"  {path}")
        if len(changed) > _PATHS_SHOWN:
            say(f"  and {len(changed) - _PATHS_SHOWN:,} more")
    else:
        say("There is nothing to write." if faults else "Every page is up to date.")
    finish(fault.exit_status for fault in faults)


def describe_revision(revision: Revision) -> str:
    files = f"{len(revision.changed):,} file{'s' * (len(revision.changed) != 1)}"
    return f"{_OUTCOMES[revision.outcome]} {files}  {revision.url or revision.commit or ''}"
