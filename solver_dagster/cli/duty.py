"""`solver duty`."""

import shlex
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any

import typer

from solver_dagster.agents.duties import approval, trial
from solver_dagster.agents.duties.changes import DutyChanges
from solver_dagster.agents.duties.controls import pause_duty
from solver_dagster.agents.duties.duty import (
    KIND,
    Duty,
    duty_ids,
    read_duty,
    write_duty,
)
from solver_dagster.agents.duties.notes import Notes
from solver_dagster.agents.duties.questions import is_approval, questions_by_duty
from solver_dagster.agents.duties.state import ScheduledDuty
from solver_dagster.agents.duties.tools import ESCALATED
from solver_dagster.agents.routines.history import History, Run
from solver_dagster.agents.tools.loop import FINISHED
from solver_dagster.cli.context import AsJson, open_workspace
from solver_dagster.cli.output import print_json, print_rows, say, warn
from solver_dagster.cli.progress import showing_progress
from solver_dagster.cli.routine import (
    Last,
    Now,
    RoutineId,
    RunNumber,
    criteria_and_changes,
    find_history,
    launch,
    show_runs,
)
from solver_dagster.core import clock
from solver_dagster.core.config.duration import format_duration
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput, Busy, SolverError, WorkFailed
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.work.agenda import open_agenda
from solver_dagster.core.work.status import DEFERRED
from solver_dagster.views.routines import RoutineView, view_duties
from solver_dagster.views.run import RunView, view_run
from solver_dagster.views.times import LocalTime
from solver_dagster.views.work import WorkView

app = typer.Typer()
duty = typer.Typer(no_args_is_help=True, help="Give a bot recurring work on a folder of files.")
app.add_typer(duty, name="duty")

SeenRun = Annotated[
    int | None,
    typer.Option(
        "--run", metavar="N", help="Act only if run N is the one that waits for approval."
    ),
]

_DRY_RUN = "This was a dry run: nothing was applied, noted or asked."


@duty.command()
def new(
    context: typer.Context,
    duty_id: RoutineId,
    bot: Annotated[str, typer.Option(help="The name of the bot that does the duty.")],
    department: Annotated[str, typer.Option(help="The duty works in departments/<this name>.")],
    what: Annotated[str, typer.Option(help="What the bot has to do, in plain words.")],
    every: Annotated[str | None, typer.Option(help='How often, such as "24h".')] = None,
    rrule: Annotated[
        str | None,
        typer.Option(help="A calendar rule in place of --every, such as FREQ=DAILY;BYHOUR=9."),
    ] = None,
    rules: Annotated[str, typer.Option(help="Rules that the bot has to follow.")] = "",
    escalate_when: Annotated[str, typer.Option(help="When the bot has to stop and ask you.")] = "",
    directory: Annotated[
        str | None, typer.Option(help="A folder to work in instead of the department's.")
    ] = None,
    model: Annotated[str | None, typer.Option(help="Use this model and no other.")] = None,
    produces: Annotated[list[str] | None, typer.Option(help="A file that each run writes.")] = None,
    may_change: Annotated[
        list[str] | None, typer.Option(help="Other files that a run may change.")
    ] = None,
    protect: Annotated[list[str] | None, typer.Option(help="Files that no run may change.")] = None,
    checks: Annotated[
        list[str] | None, typer.Option("--checks", "--check", help="A command that has to pass.")
    ] = None,
    approve: Annotated[
        bool, typer.Option("--approve", help="Apply a run's changes only after you approve them.")
    ] = False,
) -> None:
    """Write duties/ID.toml. With --every, a new duty is due at once."""
    keys: dict[str, object] = {"bot": bot, "department": department, "directory": directory}
    keys |= {"what": what, "rules": rules, "escalate_when": escalate_when, "every": every}
    keys |= {"model": model, "produces": produces or None}
    keys |= {"protect": protect or None, "checks": checks or None}
    keys |= {"rrule": rrule, "may_change": may_change or None, "approve": approve or None}
    workspace = open_workspace(context)
    path, written = write_duty(workspace, duty_id, {k: v for k, v in keys.items() if v is not None})
    say(f"Wrote {path}. The duty works in {written.folder}.")
    agenda = open_agenda(workspace)
    if need := agenda.outlook(ScheduledDuty(workspace, agenda.ledger, written)).need:
        say(need.words)
    if not written.file.can_be_verified:
        say("Its runs are unverified until it has `produces` or `checks`.")
    say(
        f"`solver up` runs it when it is due; `solver duty run {shlex.quote(duty_id)}` runs it now."
    )


@duty.command("list")
def list_duties(context: typer.Context, as_json: AsJson = False) -> None:
    """List the duties, with each one's state and next run."""
    workspace = open_workspace(context)
    views, local = view_duties(workspace, open_agenda(workspace)), LocalTime.of(workspace)
    rows = [_row(view, clock.stamp if as_json else local) for view in views]
    for row in () if as_json else rows:
        row["every"] = row.pop("rrule") or row["every"]
    print_rows(rows, "There are no duties; `solver duty new` writes one.", as_json=as_json)


@duty.command()
def run(
    context: typer.Context,
    duty_id: RoutineId,
    now: Now = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the checked changes, and apply nothing.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Run a duty now, unless it waits for your answer, your approval or `solver allow`."""
    workspace = open_workspace(context)
    ledger, wanted = Ledger.open(workspace), read_duty(workspace, duty_id)
    if dry_run:
        _try_out(workspace, wanted, as_json=as_json)
        return
    history = History(ledger, wanted.work)
    earlier = history.progress.runs

    try:
        done = launch(workspace, history, now=now)
    except SolverError as error:
        if error.exit_status == 1 and history.progress.runs > earlier:
            _report(workspace, history, wanted, history.run(earlier + 1), as_json=as_json)
        raise
    _report(workspace, history, wanted, done, as_json=as_json)


def _report(
    workspace: Workspace, history: History, wanted: Duty, done: Run | None, *, as_json: bool
) -> None:
    """`done` is None for a duty that did not run, because it waits for a person."""
    question = ScheduledDuty(workspace, history.ledger, wanted).open_question
    view = done and view_run(workspace, history, done, in_full=False)
    if as_json:
        verified = False if wanted.file.can_be_verified else None
        waiting = {"ending": "waiting", "verified": verified, "changed": (), "changes": None}
        asked = question and {"id": question.id, "text": question.question}
        print_json((view.summary() if view else waiting) | {"question": asked})
        return
    lines = [*view.run.remarks, *criteria_and_changes(view)] if view else []
    if question and is_approval(question):
        say(question.question)
        lines = done.remarks if done else []
    elif question:
        say(f"{question.group} {'asks' if done else 'is still waiting for an answer'}:")
        say(question.question)
        say(f'The duty rests until you answer: solver answer {question.id} "..."')
    elif done and done.ending == FINISHED:
        say(done.text)
    for line in lines:  # Standard output is the summary alone, for a script to pass on.
        say(line, stderr=True)


def _try_out(workspace: Workspace, wanted: Duty, *, as_json: bool) -> None:
    with showing_progress():
        tried, changes = trial.dry_run(workspace, wanted)
    view = RunView(tried, True, changes, None, with_diffs=True)
    if as_json:
        print_json(view.summary() | {"dry_run": True, "question": None})
    else:
        say(f"It would ask: {tried.text}" if tried.ending == ESCALATED else tried.text)
        for line in (*tried.remarks, *criteria_and_changes(view), _DRY_RUN):
            say(line, stderr=True)
    if tried.ending not in (FINISHED, ESCALATED):
        raise typer.Exit(WorkFailed.exit_status)


@duty.command()
def check(context: typer.Context, duty_id: RoutineId, as_json: AsJson = False) -> None:
    """Run a duty's checks on its folder as it is, with no model."""
    workspace = open_workspace(context)
    results = trial.check_folder(workspace, read_duty(workspace, duty_id))
    for result in results:
        if as_json:
            print_json(result.model_dump(mode="json"))
        else:
            lacking = f" It could not start, because it lacks {result.lacks}." * bool(result.lacks)
            say(f"{result}{lacking}\n")
    passed = sum(result.passed for result in results)
    if not as_json:
        say(f"Checks that passed: {passed} of {len(results)}.")
    if passed < len(results):
        raise typer.Exit(WorkFailed.exit_status)


@duty.command()
def approve(
    context: typer.Context, duty_id: RoutineId, number: SeenRun = None, as_json: AsJson = False
) -> None:
    """Apply the changes that wait for approval, unless the folder has changed since."""
    workspace = open_workspace(context)
    wanted = read_duty(workspace, duty_id)
    history = History(Ledger.open(workspace), wanted.work)
    approved = approval.approve(wanted, DutyChanges(workspace, history), number)
    view = view_run(workspace, history, approved, in_full=False)
    if as_json:
        print_json(view.summary())
    else:
        say("\n".join([f"Run {approved.number} is approved.", *criteria_and_changes(view)]))


@duty.command()
def reject(
    context: typer.Context,
    duty_id: RoutineId,
    number: SeenRun = None,
    because: Annotated[
        str, typer.Option(help="Your reason. The bot reads it on its next run.")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Drop the changes that wait for approval."""
    workspace = open_workspace(context)
    history = find_history(workspace, KIND, duty_id, duty_ids(workspace))
    rejected = approval.reject(DutyChanges(workspace, history), number, because)
    if as_json:
        print_json(view_run(workspace, history, rejected, in_full=False).summary())
    else:
        say(f"Run {rejected.number} is rejected, and the folder is as it was.")
        for it in view_duties(workspace, open_agenda(workspace)):
            if it.view.key == history.work:
                say(it.view.next_step(LocalTime.of(workspace)))


@duty.command()
def undo(
    context: typer.Context,
    duty_id: RoutineId,
    number: Annotated[
        int | None,
        typer.Option(
            "--run", metavar="N", help="The run to undo. By default, the last with changes."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Take back what a run changed, unless one of its files has changed since."""
    workspace = open_workspace(context)
    history = find_history(workspace, KIND, duty_id, duty_ids(workspace))
    changes = DutyChanges(workspace, history)
    with history.ledger.work.lease(history.work):
        undone = changes.undo(number)
    if as_json:
        print_json(undone.model_dump(mode="json", include={"number", "changed", "undone_at"}))
    else:
        say(f"Run {undone.number} is undone. These files are back as they were before that run:")
        say("\n".join(f"  {path}" for path in undone.changed) or "  (only folders)")


@duty.command()
def pause(context: typer.Context, duty_id: RoutineId) -> None:
    """Stop a duty from starting by itself. `duty run` still runs it."""
    say(pause_duty(open_workspace(context), duty_id, paused=True))


@duty.command()
def resume(context: typer.Context, duty_id: RoutineId) -> None:
    """Let a paused duty start by itself again."""
    say(pause_duty(open_workspace(context), duty_id, paused=False))


@duty.command()
def notes(context: typer.Context, duty_id: RoutineId, as_json: AsJson = False) -> None:
    """Show the notes that a duty keeps from one run to the next."""
    workspace = open_workspace(context)
    history = find_history(workspace, KIND, duty_id, duty_ids(workspace))
    kept = Notes(history.ledger, history.work).read()
    rows = [{"key": key, "value": value} for key, value in kept.items()]
    print_rows(rows, "It has no notes.", as_json=as_json)


@duty.command()
def show(
    context: typer.Context,
    duty_id: RoutineId,
    last: Last = 10,
    number: RunNumber = None,
    as_json: AsJson = False,
) -> None:
    """Show a duty's past runs and what they found, and its questions with their answers."""
    workspace = open_workspace(context)
    history = find_history(workspace, KIND, duty_id, duty_ids(workspace))
    changes = DutyChanges(workspace, history)
    if changes.needs_recovery:
        with suppress(Busy, WorkFailed), history.ledger.work.lease(history.work):
            changes.recover()
    show_runs(workspace, history, last, number, as_json=as_json)
    if as_json or number:
        return
    for item in questions_by_duty(history.ledger)[history.work.key][-last:]:
        say(f"Question {item.id}: {item.question}\nAnswer: {item.answer or '(none yet)'}\n")
    try:
        shown = ScheduledDuty(workspace, history.ledger, read_duty(workspace, duty_id))
    except BadInput as error:
        warn(f"the duty will not run again until this is corrected: {error}")
        return
    view, local = WorkView.of(open_agenda(workspace), shown), LocalTime.of(workspace)
    if view.state == DEFERRED and not view.outlook.need:
        say(f"It waits: {local.within(view.detail)}")
    say(view.next_step(local))


def _row(view: RoutineView, timed: Callable[[datetime], str]) -> dict[str, Any]:
    outlook = view.view.outlook
    file = view.found.file if isinstance(view.found, Duty) else None
    return {
        "id": view.id,
        "bot": file and file.bot,
        "department": file and file.department,
        "every": format_duration(file.every) if file and file.every else None,
        "rrule": file and file.rrule,
        "state": outlook.state,
        "next_run": outlook.at and timed(outlook.at),
        "last_result": view.last_result,
        "error": view.error,
    }
