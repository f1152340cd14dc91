"""Duties and scheduled tasks: where each one stands, and what one of its runs did."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from solver_dagster.agents.duties.changes import DutyChanges, RunChanges
from solver_dagster.agents.duties.duty import KIND as DUTY
from solver_dagster.agents.duties.duty import Duty
from solver_dagster.agents.duties.questions import approvals_by_duty, questions_by_duty
from solver_dagster.agents.duties.state import states_of
from solver_dagster.agents.routines.history import History, Run
from solver_dagster.agents.routines.ids import Broken
from solver_dagster.agents.tasks.manifest import KIND as TASK
from solver_dagster.agents.tasks.manifest import Task
from solver_dagster.agents.tasks.timetable import Timetable, next_time
from solver_dagster.agents.tools.transcript import Transcript
from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.ledger.inbox import InboxItem
from solver_dagster.core.ledger.work import Work
from solver_dagster.core.work.pausing import Pauses
from solver_dagster.core.work.status import FAILED


@dataclass(frozen=True)
class RoutineView:
    """Where one duty or scheduled task stands. Making it reads none of the routine's runs."""

    key: WorkKey
    found: Duty | Task | Broken
    state: str
    """`broken`, `running`, or what the routine's kind calls its state, such as `scheduled`."""
    due_at: datetime | None
    """When it starts by itself, if it will. For a duty that is `due`, that time has passed."""
    work: Work | None
    is_paused: bool
    """Whether it is paused on its own, rather than along with everything."""
    last_question: InboxItem | None = None
    """Only a duty asks."""
    waits_until: datetime | None = None
    """The end of a task's deferral, even if the task does not start by itself then."""
    approval: InboxItem | None = None
    """The request to approve a duty's changes."""

    @property
    def error(self) -> str | None:
        return self.found.error if isinstance(self.found, Broken) else None

    @property
    def next_run(self) -> datetime | None:
        return None if self.state == "due" else self.due_at

    @property
    def last_result(self) -> str:
        return (self.work and (self.work.reason or self.work.outcome)) or "none yet"

    @property
    def needs_attention(self) -> bool:
        has_failed = self.work is not None and self.work.outcome == FAILED
        return has_failed or self.state in ("broken", "waiting", "held")


def view_duties(
    workspace: Workspace, ledger: Ledger, found: Sequence[Duty | Broken]
) -> Iterator[RoutineView]:
    states = states_of(workspace, ledger, [it for it in found if isinstance(it, Duty)], clock.now())
    works = {work.key: work for work in ledger.work.of_kind(DUTY)}
    running, paused = ledger.work.leased(DUTY), Pauses(ledger).listed()
    asked = {name: items[-1] for name, items in questions_by_duty(ledger).items()}
    approvals = approvals_by_duty(ledger)
    for each in found:
        key, due_at = WorkKey(DUTY, each.id), None
        if isinstance(each, Broken) or each.id in running:
            state = "broken" if isinstance(each, Broken) else "running"
        else:
            state, due_at = states[each.id].state, states[each.id].due_at
        work, question = works.get(each.id), asked.get(each.id)
        yield RoutineView(
            key,
            each,
            state,
            due_at,
            work,
            str(key) in paused,
            question,
            None,
            approvals.get(each.id),
        )


def view_tasks(
    workspace: Workspace, ledger: Ledger, found: Sequence[Task | Broken]
) -> Iterator[RoutineView]:
    works, now = {work.key: work for work in ledger.work.of_kind(TASK)}, clock.now()
    running, is_all_paused = ledger.work.leased(TASK), Pauses(ledger).holds()
    deferred = {name for name, work in works.items() if work.not_before}
    waiting = [it for it in found if isinstance(it, Task) and it.id in deferred]
    waits = Timetable(workspace, ledger).waits(waiting, now)
    for each in found:
        key, due_at, until = WorkKey(TASK, each.id), None, waits.get(each.id)
        is_paused = isinstance(each, Task) and not each.manifest.is_active
        if isinstance(each, Broken) or each.id in running:
            state = "broken" if isinstance(each, Broken) else "running"
        elif is_paused or is_all_paused:
            state = "paused"
        elif not workspace.settings.automations.enabled:
            state = "off, until [automations] has enabled = true"
        else:
            due_at = until or next_time(each, now)
            state = "deferred" if until else "scheduled" if due_at else "no time left"
        work = works.get(each.id)
        yield RoutineView(key, each, state, due_at, work, is_paused, waits_until=until)


@dataclass(frozen=True)
class RunView:
    run: Run
    is_duty: bool
    """Only a duty's run has criteria and changes."""
    changes: RunChanges | None
    transcript: Transcript | None
    """Like the diffs of `changes`, this is read only for a run that is shown in full."""
    with_diffs: bool

    @property
    def verdict(self) -> str:
        """What the criteria of a duty's run showed, as against what the model says."""
        if self.run.verified is None:
            return "Unverified: it had no `produces` or `checks`."
        idle = " No file was changed." * (self.changes is None and not self.run.changed)
        return f"Verified: {self.run.shown}.{idle}" if self.run.verified else "Not verified."

    @property
    def calls(self) -> list[str]:
        """The tool calls that the model made, in order."""
        entries = self.transcript.entries if self.transcript else ()
        return [entry.text for entry in entries if entry.speaker == "call"]

    def summary(self) -> dict[str, Any]:
        """The fields that `--json` prints."""
        fields = self.run.model_dump(mode="json")
        if self.is_duty:
            fields["changes"] = self.changes and asdict(self.changes)
        if self.transcript:
            fields["transcript"] = self.transcript.model_dump()["entries"]
        if self.changes and not self.with_diffs:
            files = [{"path": file.path, "action": file.action} for file in self.changes.files]
            fields["changes"]["files"] = files
        return fields


def view_run(workspace: Workspace, history: History, run: Run, *, in_full: bool) -> RunView:
    is_duty = history.work.kind == DUTY
    changes = DutyChanges(workspace, history).of(run, with_diffs=in_full) if is_duty else None
    return RunView(run, is_duty, changes, history.transcript(run) if in_full else None, in_full)
