"""The pages of duties and scheduled tasks."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from solver_dagster.agents.duties.duty import Duty
from solver_dagster.agents.duties.notes import Notes
from solver_dagster.agents.duties.questions import DUTIES
from solver_dagster.agents.routines.history import History, Run
from solver_dagster.agents.routines.ids import Broken
from solver_dagster.agents.tasks import journal
from solver_dagster.agents.tasks.manifest import Task
from solver_dagster.agents.tasks.readiness import unreadable_folders
from solver_dagster.agents.tools.loop import FINISHED
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.ledger.inbox import InboxItem
from solver_dagster.core.markdown import inline
from solver_dagster.core.text import short_line
from solver_dagster.core.work.inbox import can_be_corrected
from solver_dagster.core.work.outlook import RUNNING
from solver_dagster.core.work.state import without_reason
from solver_dagster.defs.markdown import (
    Metadata,
    diff,
    entries,
    fitted,
    paragraphs,
    to_copy,
    words,
    wrapped,
)
from solver_dagster.defs.names import Names
from solver_dagster.defs.pages.colours import Colour, Sheet
from solver_dagster.defs.pages.inbox import action_links, answer_link, item_entries
from solver_dagster.views.inbox import ItemView
from solver_dagster.views.routines import RoutineView
from solver_dagster.views.run import answer_used, view_run
from solver_dagster.views.status import StatusView
from solver_dagster.views.times import LocalTime

_RUNS_SHOWN = 5
_STEPS_SHOWN = 40
_FILES_SHOWN = 20


def page_facts(workspace: Workspace, routine: RoutineView) -> object:
    """Everything that the routine's page depends on, found without making the page."""
    found, ledger = routine.found, Ledger.open(workspace)
    if isinstance(found, Task):
        own = repr((found.manifest.name, unreadable_folders(workspace, ledger, found)))
        touched = found.path.parent / journal.JOURNAL_NAME
    else:
        own, touched = repr((found, routine.question)), workspace.state / "changes" / routine.id
    return routine.view.facts, routine.is_paused, own, _changed_at(touched)


def routine_sheet(names: Names, status: StatusView, routine: RoutineView) -> Sheet:
    view, found, local = routine.view, routine.found, status.local
    runs = (history := History(status.ledger, view.key)).recent(_RUNS_SHOWN)[::-1]
    page: Metadata = {"state": view.state, "last_result": routine.last_result}
    page |= {"next_run": local(routine.next_run)} if routine.next_run else {}
    if isinstance(found, Broken):
        return Sheet(page | {"mistake": found.error}, "grey")
    if view.outlook.need and view.state != "waiting":
        step = view.next_step(local)
        page |= paragraphs("next_step", step) | to_copy("to copy", step)
    elif view.detail:
        page["why"] = local.within(view.detail)
    if (pause := view.outlook.pause) and pause != view.outlook.need:
        page |= paragraphs("paused", pause.words)
    page |= entries("actions", [" · ".join(_actions(names, routine, runs))])
    if isinstance(found, Duty):
        page |= _about_duty(names, status, found, routine.question)
        page |= entries("recent_runs", (_run_line(local, run) for run in runs), "\n")
    else:
        unreadable = unreadable_folders(status.workspace, status.ledger, found).values()
        page |= {"name": found.manifest.name} | entries("journal", _journal(local, found), "\n")
        page |= paragraphs("folders", "" if view.outlook.need else "\n\n".join(unreadable))
    if runs and not view.is_mended:
        page |= run_account(status.workspace, history, runs[0])
    return Sheet(page, _colour(routine, runs[0] if runs else None))


def _colour(routine: RoutineView, last: Run | None) -> Colour | None:
    view = routine.view
    if view.state == RUNNING:
        return None
    is_done = last and last.ending == FINISHED and not last.undone_at and not view.outlook.need
    if is_done and view.work and view.work.outcome == "done":
        return "green"
    return "red" if view.has_failed else "grey"


def _actions(names: Names, routine: RoutineView, runs: list[Run]) -> Iterator[str]:
    kind, switch = routine.view.key.kind, "resume" if routine.is_paused else "pause"
    yield names.launch_link("Run now", kind, f"run_{kind}", id=routine.id)
    which = {"duty" if routine.is_duty else "task": routine.id}
    yield names.launch_link(switch.title(), switch, f"{switch}_work", "", **which)
    for run in [run for run in runs if run.changed and not run.undone_at][:1]:
        label = f"Undo run {run.number}"
        yield names.launch_link(label, "undo", "undo_changes", id=routine.id, run=run.number)


def run_account(workspace: Workspace, history: History, run: Run) -> Metadata:
    """What one run did."""
    view = view_run(workspace, history, run, in_full=True)
    said = "\n\n".join([without_reason(run.text, run.ending), *run.remarks])
    page = paragraphs(f"run {run.number}: {run.ending}", said)
    if used := answer_used(history, run):
        page |= paragraphs(
            "answer_used", f"It had asked: {used.question}\n\nYou said: {used.answer}"
        )
    steps = [f"{at}. {words(short_line(call, 120))}" for at, call in enumerate(view.calls, 1)]
    more = [f"\nand {len(steps) - _STEPS_SHOWN} more"] if len(steps) > _STEPS_SHOWN else []
    page |= entries("what_it_did", [*steps[:_STEPS_SHOWN], *more], "\n")
    if not view.is_duty:
        return page
    criteria = [
        f"{'✓' if it.met else '✗'} {words(it.name)}" + ("" if it.met else f"\n{wrapped(it.detail)}")
        for it in run.criteria
    ]
    page |= entries("criteria", [words(view.verdict), *criteria])
    notes = Notes(history.ledger, history.work).read().items()
    page |= entries("notes", (f"- **{inline(key)}**: {words(value)}" for key, value in notes), "\n")
    if changes := view.changes:
        page["changes"] = f"{changes.state.replace('_', ' ')}; files: {len(changes.files):,}"
        for file in changes.files[:_FILES_SHOWN]:
            page[f"{file.action} {file.path}"] = diff(file.diff)
    return fitted(page)


def _about_duty(names: Names, status: StatusView, duty: Duty, item: InboxItem | None) -> Metadata:
    file = duty.file
    page: Metadata = {"duty": f"{file.bot}, {file.schedule}: {file.what}"}
    if item and item.is_waiting:
        page |= item_entries(view := ItemView(item), status.local, action_links(names, view))
    elif item and can_be_corrected(status.ledger, item, DUTIES):
        page |= paragraphs("your_answer", item.answer or "", answer_link(names, "Correct it", item))
    return page


def _run_line(local: LocalTime, run: Run) -> str:
    ending = f"**{inline(run.ending)}**{' (undone)' if run.undone_at else ''}"
    said = words(short_line(without_reason(run.text, run.ending), 90))
    return f"- {run.number}, {local(run.started_at)}, {ending}: {said}"


def _journal(local: LocalTime, task: Task) -> list[str]:
    with suppress(BadInput):
        latest = journal.read(task.path.parent)[-_RUNS_SHOWN:][::-1]
        return [f"- {local(it.at)} **{it.status}**: {words(it.summary)}" for it in latest]
    return ["It cannot be read."]


def _changed_at(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return None
