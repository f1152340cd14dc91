"""What `solver duty` and `solver automation` have in common."""

from collections.abc import Iterable
from typing import Annotated

import typer

from solver_dagster.agents.duties.changes import DutyChanges
from solver_dagster.agents.routines.history import History, Run
from solver_dagster.agents.routines.ids import find_id
from solver_dagster.cli.context import launcher
from solver_dagster.cli.duty_changes import as_lines, as_record
from solver_dagster.cli.output import print_json, say
from solver_dagster.cli.progress import showing_progress
from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger, WorkKey

RoutineId = Annotated[str, typer.Argument(metavar="ID")]
Now = Annotated[bool, typer.Option("--now", help="Do not wait for off-peak hours.")]
Last = Annotated[int, typer.Option(min=1, help="How many runs to show.")]
RunNumber = Annotated[
    int | None, typer.Option("--run", metavar="N", help="Show this run, with its transcript.")
]


def launch(workspace: Workspace, history: History, *, now: bool) -> Run | None:
    """Through Dagster. None if no run began."""
    from solver_dagster.defs.routines import launch_options

    kind, routine_id = history.work
    config, tags = launch_options(kind, routine_id, "now" if now else "soon")
    earlier = history.progress.runs
    with showing_progress(), launcher(workspace) as dagster:
        dagster.run(kind, config=config, tags=tags)
    return history.run(earlier + 1) if history.progress.runs > earlier else None


def find_history(workspace: Workspace, kind: str, wanted: str, on_disk: Iterable[str]) -> History:
    """What a routine has done can be shown after its file has broken or gone."""
    ledger = Ledger.open(workspace)
    known = [*on_disk, *(work.key for work in ledger.work.of_kind(kind))]
    return History(ledger, WorkKey(kind, find_id(wanted, known, kind)))


def show_runs(
    history: History,
    last: int,
    number: int | None,
    *,
    as_json: bool,
    changes: DutyChanges | None = None,
) -> None:
    in_full = number is not None
    runs = history.recent(last) if number is None else [history.run(number)]
    for run in runs:
        transcript = history.transcript(run) if number else None
        changed = changes.of(run, with_diffs=in_full) if changes else None
        if as_json:
            more = as_record(changed, in_full=in_full) if changes else {}
            entries = {"transcript": transcript.model_dump()["entries"]} if transcript else {}
            print_json(run.model_dump(mode="json") | more | entries)
            continue
        cost = f" ({run.model}; steps: {run.steps}, tokens: {run.tokens:,})" if run.model else ""
        say(f"Run {run.number}, {clock.stamp(run.started_at)}: {run.ending}{cost}", style="bold")
        lines = as_lines(run, changed, in_full=in_full) if changes else ()
        for text in filter(
            None, [*run.remarks, run.text, *lines, transcript and f"\n{transcript}"]
        ):
            say(text)
        say()
    if not (runs or as_json):
        say("It has not run yet.")
