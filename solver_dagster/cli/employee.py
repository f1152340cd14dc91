"""`solver employee`."""

from pathlib import Path
from typing import Annotated

import typer

from solver_dagster.cli.context import AsJson
from solver_dagster.cli.output import print_json, say, warn
from solver_dagster.routines.automations.employee import Change, read_employee, write_schedule

_WORDS: dict[Change, str] = {
    "written": "written",
    "unchanged": "unchanged",
    "kept": "kept, because it was edited; --force replaces it",
    "left_over": "no longer in the schedule; delete its folder if it is not wanted",
}

app = typer.Typer()
employee = typer.Typer(no_args_is_help=True, help="An employee's schedule as scheduled tasks.")
app.add_typer(employee, name="employee")


@employee.command()
def schedule(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The employee, in TOML or JSON.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder of manifests.")],
    force: Annotated[bool, typer.Option("--force", help="Replace edited manifests.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write each task in an employee's schedule as a paused manifest."""
    scheduled = read_employee(file)
    for written in write_schedule(scheduled, out.expanduser(), force=force):
        if as_json:
            print_json({"path": str(written.path), "change": written.change})
        else:
            say(f"{written.path}: {_WORDS[written.change]}")
    if not scheduled.schedule:
        warn(f"the schedule in {file} is empty")
    elif not scheduled.model:
        warn(f"{file} names no `model`, and a manifest needs one to run")
