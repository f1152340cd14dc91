"""`solver demo`."""

import shlex
import sys
from datetime import date, timedelta
from pathlib import Path
from typing import Annotated

import typer

from solver_dagster.cli.context import LanguageName
from solver_dagster.cli.days import print_calendar, print_day
from solver_dagster.cli.output import say, warn
from solver_dagster.cli.progress import showing_progress
from solver_dagster.core.config.workspace import Workspace, locate
from solver_dagster.core.errors import SolverError
from solver_dagster.demo.setup import prepare
from solver_dagster.demo.week import WEEK, DemoDay
from solver_dagster.host.day_runner import DayRunner
from solver_dagster.views.overview import open_overview

app = typer.Typer()


@app.command()
def demo(
    context: typer.Context,
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]")] = None,
    language: LanguageName = None,
) -> None:
    """Run a week of bundled problems with replayed replies, in DIR (by default, ./demo)."""
    with showing_progress(len(WEEK)) as advance:
        from solver_dagster.defs.ownership import Ours
        from solver_dagster.defs.pages.definitions import write_pages
        from solver_dagster.demo.reconciliation import reconcile

        workspace = prepare(locate(folder or context.obj or "demo"), language)
        say("The model's replies are replayed from bundled files: no model is asked.")
        say("The assets, the compiler, the sandbox, the judge and git are real.\n")
        with DayRunner(workspace) as runner:
            for offset, scripted in enumerate(WEEK):
                _run(runner, workspace.settings.schedule.start + timedelta(days=offset), scripted)
                advance()
            say()
            reconcile(workspace, runner.dagster, say)
            write_pages(Ours(runner.dagster.instance, workspace))
    say()
    print_calendar(open_overview(workspace, warn))
    _print_next_steps(workspace)


def _run(runner: DayRunner, day: date, scripted: DemoDay) -> None:
    record, error = runner.run(day)
    print_day(record)
    if record.outcome != scripted.outcome:
        raise error or SolverError(f"{day} should have been {scripted.outcome}")
    say(f"            {scripted.story}", style="dim")


def _print_next_steps(workspace: Workspace) -> None:
    """Prints whole paths, since `make` has another PATH and folder than the user's shell."""
    from solver_dagster.defs.names import STATUS_PATH

    script, start = Path(sys.executable).with_name("solver"), workspace.settings.schedule.start
    program = [str(script)] if script.exists() else [sys.executable, "-m", "solver_dagster"]
    solver = shlex.join([*program, "--workspace", str(workspace.root)])
    remote = shlex.quote(str(workspace.root / "solutions.git"))
    say(f"\nSee what the exam caught:\n  {solver} show {start + timedelta(days=1)}")
    say(f"Read what was published:\n  git clone {remote}")
    say(f"Start the UI, and open http://127.0.0.1:3000{STATUS_PATH}:\n  {solver} up")
