"""`solver automation` and `solver employee`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from solver_dagster.agents.routines.history import History, Run
from solver_dagster.agents.routines.routine import BROKEN
from solver_dagster.agents.tasks import journal as journals
from solver_dagster.agents.tasks.catalogue import Catalogue
from solver_dagster.agents.tasks.controls import pause_task
from solver_dagster.agents.tasks.employee import Change, read_employee, write_schedule
from solver_dagster.agents.tasks.manifest import KIND, Task
from solver_dagster.agents.tasks.request import plan
from solver_dagster.agents.tasks.timetable import FIRING_IS_OFF, TaskWork
from solver_dagster.cli.context import AsJson, open_workspace
from solver_dagster.cli.output import print_json, print_rows, print_table, say, warn
from solver_dagster.cli.routine import (
    Last,
    Now,
    RoutineId,
    RunNumber,
    find_history,
    launch,
    show_runs,
)
from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import Unavailable
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.models import off_peak
from solver_dagster.core.work.agenda import open_agenda
from solver_dagster.core.work.pausing import Pauses
from solver_dagster.views.routines import RoutineView, view_tasks
from solver_dagster.views.times import LocalTime

NEXT_RUNS = 5

app = typer.Typer()
commands = typer.Typer(
    no_args_is_help=True, help="Manage scheduled tasks, written in Codex's format."
)
app.add_typer(commands, name="automation")


@commands.command("list")
def list_tasks(context: typer.Context, as_json: AsJson = False) -> None:
    """List the scheduled tasks, each with its next times or its manifest's error."""
    workspace = open_workspace(context)
    catalogue, ledger = Catalogue(workspace), Ledger.open(workspace)
    views, local = view_tasks(workspace, open_agenda(workspace)), LocalTime.of(workspace)
    rows = list(map(_row, views))
    if as_json:
        for row in rows:
            print_json(row)
    elif not rows:
        say(f"There are no manifests in {catalogue.folder}, so no task is scheduled.")
    else:
        print_table(
            ("id", "status", "next run", "name"),
            (
                (view.id, row["status"], _next_run(view, local), _fault(view) or row["name"])
                for view, row in zip(views, rows, strict=True)
            ),
        )
        if not workspace.settings.automations.enabled:
            say(FIRING_IS_OFF)
        if Pauses(ledger).holds():
            say("Everything is paused, until `solver resume`.")


@commands.command()
def run(
    context: typer.Context,
    task_id: RoutineId,
    online: Annotated[
        bool, typer.Option("--online", help="Send the request to the model.")
    ] = False,
    now: Now = False,
    as_json: AsJson = False,
) -> None:
    """Show the request that a task would send or, with --online, send it."""
    workspace = open_workspace(context)
    wanted = Catalogue(workspace).read(task_id)
    if not online:
        _dry_run(workspace, wanted, as_json=as_json)
    elif done := _online_run(workspace, wanted, now=now):
        if as_json:
            print_json(done.model_dump(mode="json"))
        else:
            say("\n\n".join([done.text, *done.remarks]))


@commands.command()
def journal(context: typer.Context, task_id: RoutineId, as_json: AsJson = False) -> None:
    """Show the records in a task's memory.md, oldest first."""
    folder = Catalogue(open_workspace(context)).path_of(task_id).parent
    records = [record.model_dump(mode="json") for record in journals.read(folder)]
    print_rows(records, "Its journal has no records.", as_json=as_json)


@commands.command()
def show(
    context: typer.Context,
    task_id: RoutineId,
    last: Last = 10,
    number: RunNumber = None,
    as_json: AsJson = False,
) -> None:
    """Show a task's past runs with their whole replies, and the times that were skipped."""
    workspace = open_workspace(context)
    history = find_history(workspace, KIND, task_id, Catalogue(workspace).ids())
    show_runs(workspace, history, last, number, as_json=as_json)


@commands.command()
def pause(context: typer.Context, task_id: RoutineId) -> None:
    """Set a manifest's status to PAUSED, and change nothing else in it."""
    say(pause_task(open_workspace(context), task_id, paused=True))


@commands.command()
def resume(context: typer.Context, task_id: RoutineId) -> None:
    """Set a manifest's status to ACTIVE. Times that passed while it was paused do not run."""
    say(pause_task(open_workspace(context), task_id, paused=False))


def _row(view: RoutineView) -> dict[str, Any]:
    task = view.found if isinstance(view.found, Task) else None
    times = task.recurrence.upcoming(clock.now(), NEXT_RUNS) if task else ()
    return {
        "id": view.id,
        "state": view.view.state,
        "waiting_until": view.waits_until and clock.stamp(view.waits_until),
        "name": task and task.manifest.name,
        "status": task and task.manifest.status,
        "next_runs": [moment.isoformat() for moment in times],
        "error": view.error,
    }


def _next_run(view: RoutineView, local: LocalTime) -> str:
    if view.next_run is None:
        return view.view.state
    return f"{'waiting until ' * bool(view.waits_until)}{local(view.next_run)}"


def _fault(view: RoutineView) -> str | None:
    need = view.view.outlook.need
    return view.error or (need.cause if need and view.view.state == BROKEN else None)


def _online_run(workspace: Workspace, wanted: Task, *, now: bool) -> Run | None:
    ledger = Ledger.open(workspace)
    try:
        return launch(workspace, History(ledger, wanted.work), now=now)
    except Unavailable as error:
        if (
            error.reason == off_peak.REASON
            and not TaskWork(workspace, ledger, wanted, None).may_fire
        ):
            warn("this task does not fire by itself; run it again in off-peak hours, or add --now")
        raise


def _dry_run(workspace: Workspace, wanted: Task, *, as_json: bool) -> None:
    ledger = Ledger.open(workspace)
    planned = plan(workspace, ledger, wanted)
    request = {
        "model": planned.request.model,
        "request_id": planned.request.request_id,
        "reasoning_effort": planned.request.effort,
        "system": planned.request.system,
        "prompt": wanted.manifest.prompt,
    }
    if planned.fault:
        warn(f"--online would fail with {planned.fault}")
    if as_json:
        print_json({**request, "remarks": planned.remarks, "error": planned.fault})
        return
    for name, value in request.items():
        if value:
            say(f"{name}:\n{value}\n" if name in ("system", "prompt") else f"{name}: {value}")
    say("\n".join([*planned.remarks, "This was a dry run: --online sends the request."]))


_WORDS: dict[Change, str] = {
    "written": "written",
    "unchanged": "unchanged",
    "kept": "kept, because it was edited; --force replaces it",
    "left_over": "no longer in the schedule; delete its folder if it is not wanted",
}

employee = typer.Typer(
    no_args_is_help=True, help="Turn an employee's schedule into scheduled tasks."
)
app.add_typer(employee, name="employee")


@employee.command()
def schedule(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The employee, in TOML or JSON.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write the manifests to.")],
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
