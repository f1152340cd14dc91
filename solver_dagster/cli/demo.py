"""`solver demo`."""

import os
import shlex
import shutil
import sys
from datetime import date, timedelta
from pathlib import Path
from typing import Annotated

import typer

from solver_dagster.cli.day_views import print_day
from solver_dagster.cli.output import say
from solver_dagster.cli.progress import showing_progress
from solver_dagster.cli.running import DayRunner
from solver_dagster.cli.status import open_overview, print_days
from solver_dagster.config.workspace import Workspace, locate
from solver_dagster.demo.setup import prepare
from solver_dagster.demo.week import WEEK, DemoDay
from solver_dagster.errors import SolverError

app = typer.Typer()


@app.command()
def demo(
    context: typer.Context, folder: Annotated[Path | None, typer.Argument(metavar="[DIR]")] = None
) -> None:
    """Run a week of bundled problems with replayed replies, in DIR (by default, ./demo)."""
    with showing_progress(len(WEEK)) as advance:
        from solver_dagster.demo.reconciliation import reconcile

        workspace = prepare(locate(folder or context.obj or "demo"))
        say("The model's replies are replayed from bundled files: no model is asked.")
        say("The assets, the compiler, the sandbox, the judge and git are real.\n")
        with DayRunner(workspace) as runner:
            for offset, scripted in enumerate(WEEK):
                _run(runner, workspace.settings.schedule.start + timedelta(days=offset), scripted)
                advance()
            say()
            reconcile(workspace, runner.dagster, say)
    say()
    print_days(open_overview(workspace))
    _print_next_steps(workspace)


def _run(runner: DayRunner, day: date, scripted: DemoDay) -> None:
    record, error = runner.run(day)
    print_day(record)
    if record.outcome != scripted.outcome:
        raise error or SolverError(f"{day} should have been {scripted.outcome}")
    say(f"            {scripted.story}", style="dim")


def _print_next_steps(workspace: Workspace) -> None:
    root, caught = _short(workspace.root), workspace.settings.schedule.start + timedelta(days=1)
    program = Path(sys.executable).with_name("solver")
    solver = "solver" if shutil.which("solver") == str(program) else _short(program)
    say(f"\nSee what the exam caught:  {solver} --workspace {root} show {caught}")
    say(f"Read what was published:   git clone {_short(workspace.root / 'solutions.git')}")
    say(f"Open the UI:               {solver} --workspace {root} up")
    say("                           and then http://127.0.0.1:3000")


def _short(path: Path) -> str:
    return shlex.quote(min(os.path.relpath(path), str(path), key=len))
