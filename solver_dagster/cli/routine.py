"""What `solver duty` and `solver automation` have in common."""

from collections.abc import Iterable, Iterator
from typing import Annotated

import typer

from solver_dagster.agents.routines.history import History, Run
from solver_dagster.agents.routines.ids import find_id
from solver_dagster.cli.context import launcher
from solver_dagster.cli.output import print_json, say
from solver_dagster.cli.progress import showing_progress
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.views.run import RunView, answer_used, view_run
from solver_dagster.views.times import LocalTime

RoutineId = Annotated[str, typer.Argument(metavar="ID")]
Now = Annotated[bool, typer.Option("--now", help="Do not wait for off-peak hours.")]
Last = Annotated[int, typer.Option(min=1, help="How many runs to show.")]
RunNumber = Annotated[
    int | None, typer.Option("--run", metavar="N", help="Show this run, with its transcript.")
]

_LISTED_FILES = 20
_HEADINGS = {
    "applied": "Changes:",
    "not_applied": "Changes that were not applied:",
    "draft": "Changes that wait as a draft, for the run after the answer:",
    "awaiting_approval": "Changes that wait for approval:",
    "undone": "Changes that were undone:",
    "applying": "Changes that are being applied:",
    "undoing": "Changes that are being undone:",
}


def launch(workspace: Workspace, history: History, *, now: bool) -> Run | None:
    """Runs the routine through Dagster, and returns its run, or None if no run began."""
    from solver_dagster.defs.routines import launch_options

    kind, routine_id = history.work
    config, tags = launch_options(kind, routine_id, "now" if now else "soon")
    earlier = history.progress.runs
    with showing_progress(), launcher(workspace) as dagster:
        dagster.run(kind, config=config, tags=tags)
    return history.run(earlier + 1) if history.progress.runs > earlier else None


def find_history(workspace: Workspace, kind: str, wanted: str, on_disk: Iterable[str]) -> History:
    """Finds a routine's history by its id, even if its file is broken or has been deleted."""
    ledger = Ledger.open(workspace)
    known = [*on_disk, *(work.key for work in ledger.work.of_kind(kind))]
    return History(ledger, WorkKey(kind, find_id(wanted, known, kind)))


def show_runs(
    workspace: Workspace, history: History, last: int, number: int | None, *, as_json: bool
) -> None:
    runs = history.recent(last) if number is None else [history.run(number)]
    local = LocalTime.of(workspace)
    for run in runs:
        view = view_run(workspace, history, run, in_full=number is not None)
        if as_json:
            print_json(view.summary())
            continue
        cost = f" ({run.model}; steps: {run.steps}, tokens: {run.tokens:,})" if run.model else ""
        say(f"Run {run.number}, {local(run.started_at)}: {run.ending}{cost}", style="bold")
        if used := answer_used(history, run):
            say(f"It used your answer to question {used.id}: {used.answer}")
        lines = criteria_and_changes(view) if view.is_duty else ()
        transcript = view.transcript and f"\n{view.transcript}"
        for text in filter(None, [*run.remarks, run.text, *lines, transcript]):
            say(text)
        say()
    if not (runs or as_json):
        say("It has not run yet.")


def criteria_and_changes(view: RunView) -> Iterator[str]:
    """The lines that say whether a duty's run was verified, and what it changed."""
    run, changes, in_full = view.run, view.changes, view.with_diffs
    yield view.verdict
    for criterion in run.criteria if in_full else ():
        yield f"  {'met' if criterion.met else 'NOT MET':<8} {criterion.name}"
    if changes is None or not changes.files:
        return
    yield _HEADINGS[changes.state]
    listed = changes.files if in_full else changes.files[:_LISTED_FILES]
    yield from (f"  {file.action:<8} {file.path}" for file in listed)
    if more := len(changes.files) - len(listed):
        yield f"  and {more:,} more"
    if changes.state in ("not_applied", "draft") and changes.kept_in:
        yield f"They are kept in {changes.kept_in}"
    yield from (f"\n{file.diff.rstrip()}" for file in listed if file.diff)
