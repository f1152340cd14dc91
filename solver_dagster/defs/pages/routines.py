"""The pages of duties and scheduled tasks."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from solver_dagster.agents.duties.changes import DutyChanges
from solver_dagster.agents.duties.duty import KIND as DUTY
from solver_dagster.agents.duties.duty import Duty
from solver_dagster.agents.duties.notes import Notes
from solver_dagster.agents.duties.questions import DUTIES, hold_notice, questions_by_duty
from solver_dagster.agents.duties.state import states_of
from solver_dagster.agents.routines.history import History, Run
from solver_dagster.agents.routines.ids import Broken
from solver_dagster.agents.tasks import journal
from solver_dagster.agents.tasks.manifest import Task
from solver_dagster.agents.tasks.timetable import Timetable, next_time
from solver_dagster.core import clock
from solver_dagster.core.config.duration import format_duration
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.ledger.inbox import InboxItem
from solver_dagster.core.ledger.work import Work
from solver_dagster.core.markdown import inline
from solver_dagster.core.text import short_line
from solver_dagster.core.work.inbox import can_be_corrected
from solver_dagster.core.work.pausing import Pauses
from solver_dagster.defs.markdown import (
    Metadata,
    breakable,
    diff,
    entries,
    launch_link,
    page_link,
    paragraphs,
    wrapped,
)
from solver_dagster.defs.pages.inbox import answer_link, item_entries

TASK = "automation"
ASSETS = {DUTY: "duties", TASK: "scheduled_tasks"}

_RUNS_SHOWN = 5
_STEPS_SHOWN = 40
_FILES_SHOWN = 20
_LABEL_COLUMNS = 18


@dataclass(frozen=True)
class RoutineRow:
    """How one routine stands. It is cheap to make, unlike its page."""

    key: WorkKey
    found: Duty | Task | Broken
    state: str
    next_run: datetime | None
    work: Work | None
    is_paused: bool
    last_question: InboxItem | None = None

    @property
    def last_result(self) -> str:
        return (self.work and (self.work.reason or self.work.outcome)) or "none yet"

    @property
    def needs_attention(self) -> bool:
        has_failed = self.work is not None and self.work.outcome == "failed"
        return has_failed or self.state in ("broken", "waiting", "held")

    @property
    def line(self) -> str:
        name = page_link(self.key.key, ASSETS[self.key.kind], self.key.key)
        upcoming = f", next {clock.stamp(self.next_run)}" if self.next_run else ""
        return (
            f"- {name}: **{inline(self.state)}**{upcoming}, last result {inline(self.last_result)}"
        )

    def facts(self, workspace: Workspace) -> object:
        """All that its page can change with."""
        if isinstance(self.found, Task):
            own, touched = self.found.manifest.name, self.found.path.parent / journal.JOURNAL_NAME
        else:
            own = repr((self.found, self.last_question))
            touched = workspace.state / "changes" / self.key.key
        return self.state, self.next_run, self.is_paused, self.work, own, _changed_at(touched)


def duty_rows(
    workspace: Workspace, ledger: Ledger, found: Sequence[Duty | Broken]
) -> Iterator[RoutineRow]:
    states = states_of(workspace, ledger, [it for it in found if isinstance(it, Duty)], clock.now())
    works = {work.key: work for work in ledger.work.of_kind(DUTY)}
    running, paused = ledger.work.leased(DUTY), Pauses(ledger).listed()
    asked = {name: items[-1] for name, items in questions_by_duty(ledger).items()}
    for each in found:
        key, state = WorkKey(DUTY, each.id), states.get(each.id)
        name = "running" if each.id in running else state.state if state else "broken"
        at = state.due_at if state and name in ("scheduled", "deferred") else None
        yield RoutineRow(
            key, each, name, at, works.get(each.id), str(key) in paused, asked.get(each.id)
        )


def task_rows(
    workspace: Workspace, ledger: Ledger, found: Sequence[Task | Broken]
) -> Iterator[RoutineRow]:
    works, now = {work.key: work for work in ledger.work.of_kind(TASK)}, clock.now()
    running, is_all_paused = ledger.work.leased(TASK), Pauses(ledger).holds()
    deferred = {name for name, work in works.items() if work.not_before}
    waiting = [it for it in found if isinstance(it, Task) and it.id in deferred]
    waits = Timetable(workspace, ledger).waits(waiting, now)
    for each in found:
        at, is_paused = None, isinstance(each, Task) and not each.manifest.is_active
        if isinstance(each, Broken) or each.id in running:
            state = "broken" if isinstance(each, Broken) else "running"
        elif is_paused or is_all_paused:
            state = "paused"
        elif not workspace.settings.automations.enabled:
            state = "off, until [automations] has enabled = true"
        else:
            at = waits.get(each.id) or next_time(each, now)
            state = "deferred" if waits.get(each.id) else "scheduled" if at else "no time left"
        yield RoutineRow(WorkKey(TASK, each.id), each, state, at, works.get(each.id), is_paused)


def routine_page(workspace: Workspace, ledger: Ledger, row: RoutineRow) -> Metadata:
    (kind, name), found = row.key, row.found
    switch = "resume" if row.is_paused else "pause"
    which = {"duty" if kind == DUTY else "task": name}
    actions = [
        launch_link("Run now", kind, f"run_{kind}", id=name),
        launch_link(switch.title(), switch, f"{switch}_work", "", **which),
    ]
    with_all = ", like everything" if row.state == "paused" and not row.is_paused else ""
    page: Metadata = {"state": row.state + with_all, "last_result": row.last_result}
    page |= {"next_run": clock.stamp(row.next_run)} if row.next_run else {}
    page |= {"why": row.work.detail} if row.work and row.work.detail else {}
    if isinstance(found, Broken):
        return page | {"mistake": found.error}
    page |= entries("actions", [" · ".join(actions)])
    history = History(ledger, row.key)
    runs = history.recent(_RUNS_SHOWN)[::-1]
    if isinstance(found, Duty):
        page |= _about_duty(ledger, found, row)
        page |= entries("recent_runs", map(_run_line, runs), "\n")
    else:
        page |= {"name": found.manifest.name} | entries("journal", _journal(found), "\n")
    return page | (run_account(workspace, history, runs[0]) if runs else {})


def run_account(workspace: Workspace, history: History, run: Run) -> Metadata:
    """What one run did."""
    page = paragraphs(f"run {run.number}: {run.ending}", "\n\n".join([run.text, *run.remarks]))
    calls = [it.text for it in history.transcript(run).entries if it.speaker == "call"]
    steps = [f"{at}. {_words(short_line(call, 120))}" for at, call in enumerate(calls, 1)]
    more = [f"\nand {len(steps) - _STEPS_SHOWN} more"] if len(steps) > _STEPS_SHOWN else []
    page |= entries("what_it_did", [*steps[:_STEPS_SHOWN], *more], "\n")
    if history.work.kind != DUTY:
        return page
    criteria = [
        f"{'✓' if it.met else '✗'} {_words(it.name)}"
        + ("" if it.met else f"\n{wrapped(it.detail)}")
        for it in run.criteria
    ]
    none = "None were evaluated, so this run is unverified."
    page |= entries("criteria", criteria or [none])
    notes = Notes(history.ledger, history.work).read().items()
    page |= entries(
        "notes", (f"- **{inline(key)}**: {_words(value)}" for key, value in notes), "\n"
    )
    if changes := DutyChanges(workspace, history).of(run):
        page["changes"] = f"{changes.state.replace('_', ' ')}; files: {len(changes.files):,}"
        for file in changes.files[:_FILES_SHOWN]:
            page[f"{file.action} {breakable(file.path, _LABEL_COLUMNS)}"] = diff(file.diff)
    return page


def _about_duty(ledger: Ledger, duty: Duty, row: RoutineRow) -> Metadata:
    file = duty.file
    page: Metadata = {"duty": f"{file.bot}, every {format_duration(file.every)}: {file.what}"}
    page |= {"why": hold_notice(duty)} if row.state == "held" else {}
    if item := row.last_question:
        if item.is_waiting:
            page |= item_entries(item)
        elif can_be_corrected(ledger, item, DUTIES):
            page |= paragraphs("your_answer", item.answer or "", answer_link("Correct it", item))
    return page


def _run_line(run: Run) -> str:
    ending = f"**{inline(run.ending)}**{' (undone)' if run.undone_at else ''}"
    said = _words(short_line(run.text, 90))
    return f"- {run.number}, {clock.stamp(run.started_at)}, {ending}: {said}"


def _journal(automation: Task) -> list[str]:
    with suppress(BadInput):
        latest = journal.read(automation.path.parent)[-_RUNS_SHOWN:][::-1]
        return [f"- {clock.stamp(it.at)} **{it.status}**: {_words(it.summary)}" for it in latest]
    return ["It cannot be read."]


def _words(text: str) -> str:
    return breakable(inline(text))


def _changed_at(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return None
