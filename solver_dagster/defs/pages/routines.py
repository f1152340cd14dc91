"""The pages of duties and scheduled tasks."""

from contextlib import suppress
from pathlib import Path

from solver_dagster.agents.duties.duty import KIND as DUTY
from solver_dagster.agents.duties.duty import Duty
from solver_dagster.agents.duties.notes import Notes
from solver_dagster.agents.duties.questions import DUTIES, hold_notice
from solver_dagster.agents.routines.history import History, Run
from solver_dagster.agents.routines.ids import Broken
from solver_dagster.agents.tasks import journal
from solver_dagster.agents.tasks.manifest import KIND as TASK
from solver_dagster.agents.tasks.manifest import Task
from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.markdown import inline
from solver_dagster.core.text import short_line
from solver_dagster.core.work.inbox import can_be_corrected
from solver_dagster.defs.markdown import (
    Metadata,
    breakable,
    diff,
    entries,
    paragraphs,
    wrapped,
)
from solver_dagster.defs.names import Names
from solver_dagster.defs.pages.inbox import answer_link, item_entries
from solver_dagster.views.routines import RoutineView, view_run

ASSETS = {DUTY: "duties", TASK: "scheduled_tasks"}

_RUNS_SHOWN = 5
_STEPS_SHOWN = 40
_FILES_SHOWN = 20
_LABEL_COLUMNS = 18


def page_facts(workspace: Workspace, view: RoutineView) -> object:
    """Everything that the routine's page depends on, found without making the page."""
    if isinstance(view.found, Task):
        own, touched = view.found.manifest.name, view.found.path.parent / journal.JOURNAL_NAME
    else:
        own = repr((view.found, view.last_question, view.approval))
        touched = workspace.state / "changes" / view.key.key
    return view.state, view.next_run, view.is_paused, view.work, own, _changed_at(touched)


def routine_page(names: Names, workspace: Workspace, ledger: Ledger, view: RoutineView) -> Metadata:
    (kind, name), found = view.key, view.found
    switch = "resume" if view.is_paused else "pause"
    which = {"duty" if kind == DUTY else "task": name}
    actions = [
        names.launch_link("Run now", kind, f"run_{kind}", id=name),
        names.launch_link(switch.title(), switch, f"{switch}_work", "", **which),
    ]
    with_all = ", like everything" if view.state == "paused" and not view.is_paused else ""
    page: Metadata = {"state": view.state + with_all, "last_result": view.last_result}
    page |= {"next_run": clock.stamp(view.next_run)} if view.next_run else {}
    page |= {"why": view.work.detail} if view.work and view.work.detail else {}
    if isinstance(found, Broken):
        return page | {"mistake": found.error}
    page |= entries("actions", [" · ".join(actions)])
    history = History(ledger, view.key)
    runs = history.recent(_RUNS_SHOWN)[::-1]
    if isinstance(found, Duty):
        page |= _about_duty(names, ledger, found, view)
        page |= entries("recent_runs", map(_run_line, runs), "\n")
    else:
        page |= {"name": found.manifest.name} | entries("journal", _journal(found), "\n")
    return page | (run_account(workspace, history, runs[0]) if runs else {})


def run_account(workspace: Workspace, history: History, run: Run) -> Metadata:
    """What one run did."""
    view = view_run(workspace, history, run, in_full=True)
    page = paragraphs(f"run {run.number}: {run.ending}", "\n\n".join([run.text, *run.remarks]))
    steps = [f"{at}. {_words(short_line(call, 120))}" for at, call in enumerate(view.calls, 1)]
    more = [f"\nand {len(steps) - _STEPS_SHOWN} more"] if len(steps) > _STEPS_SHOWN else []
    page |= entries("what_it_did", [*steps[:_STEPS_SHOWN], *more], "\n")
    if not view.is_duty:
        return page
    criteria = [
        f"{'✓' if it.met else '✗'} {_words(it.name)}"
        + ("" if it.met else f"\n{wrapped(it.detail)}")
        for it in run.criteria
    ]
    page |= entries("criteria", [_words(view.verdict), *criteria])
    notes = Notes(history.ledger, history.work).read().items()
    page |= entries(
        "notes", (f"- **{inline(key)}**: {_words(value)}" for key, value in notes), "\n"
    )
    if changes := view.changes:
        page["changes"] = f"{changes.state.replace('_', ' ')}; files: {len(changes.files):,}"
        for file in changes.files[:_FILES_SHOWN]:
            page[f"{file.action} {breakable(file.path, _LABEL_COLUMNS)}"] = diff(file.diff)
    return page


def _about_duty(names: Names, ledger: Ledger, duty: Duty, view: RoutineView) -> Metadata:
    file = duty.file
    page: Metadata = {"duty": f"{file.bot}, {file.schedule}: {file.what}"}
    page |= {"why": hold_notice(duty)} if view.state == "held" else {}
    if view.approval:
        page |= item_entries(names, view.approval)
    elif item := view.last_question:
        if item.is_waiting:
            page |= item_entries(names, item)
        elif can_be_corrected(ledger, item, DUTIES):
            page |= paragraphs(
                "your_answer", item.answer or "", answer_link(names, "Correct it", item)
            )
    return page


def _run_line(run: Run) -> str:
    ending = f"**{inline(run.ending)}**{' (undone)' if run.undone_at else ''}"
    said = _words(short_line(run.text, 90))
    return f"- {run.number}, {clock.stamp(run.started_at)}, {ending}: {said}"


def _journal(task: Task) -> list[str]:
    with suppress(BadInput):
        latest = journal.read(task.path.parent)[-_RUNS_SHOWN:][::-1]
        return [f"- {clock.stamp(it.at)} **{it.status}**: {_words(it.summary)}" for it in latest]
    return ["It cannot be read."]


def _words(text: str) -> str:
    return breakable(inline(text))


def _changed_at(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return None
