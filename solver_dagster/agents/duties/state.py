"""The state that each duty is in, and which are due."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from solver_dagster.agents.duties.duty import KIND, Duty, read_duties
from solver_dagster.agents.duties.questions import (
    approvals_by_duty,
    is_held,
    questions_by_duty,
    refresh_notices,
)
from solver_dagster.agents.duties.running import DutyWork
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.ledger.inbox import InboxItem
from solver_dagster.core.work.pausing import EVERYTHING, Pauses
from solver_dagster.core.work.status import Status


@dataclass(frozen=True)
class DutyState:
    state: Literal["waiting", "held", "deferred", "scheduled", "due", "paused", "no time left"]
    due_at: datetime | None = None
    """None while it waits for a person."""
    question: InboxItem | None = None


def state_of(workspace: Workspace, ledger: Ledger, duty: Duty, now: datetime) -> DutyState:
    return states_of(workspace, ledger, [duty], now)[duty.id]


def states_of(
    workspace: Workspace, ledger: Ledger, duties: Sequence[Duty], now: datetime
) -> dict[str, DutyState]:
    works = {work.key: work for work in ledger.work.of_kind(KIND)}
    questions, paused, states = questions_by_duty(ledger), Pauses(ledger).listed(), {}
    approvals = approvals_by_duty(ledger)
    for duty in duties:
        item, work = (
            DutyWork(workspace, ledger, duty, questions[duty.id], approvals),
            works.get(duty.id),
        )
        if (due_at := item.due_at(work, now)) is None:
            if question := item.open_question:
                states[duty.id] = DutyState("waiting", question=question)
            else:
                states[duty.id] = DutyState("held" if is_held(ledger, duty) else "no time left")
        elif str(duty.work) in paused or str(EVERYTHING) in paused:
            states[duty.id] = DutyState("paused")
        elif due_at <= now:
            states[duty.id] = DutyState("due", due_at)
        else:
            is_deferred = Status.of(work) is Status.DEFERRED
            states[duty.id] = DutyState("deferred" if is_deferred else "scheduled", due_at)
    return states


def due_duties(workspace: Workspace, now: datetime) -> list[str]:
    """Longest overdue first, without those that are running."""
    found = read_duties(workspace)
    ledger = Ledger.open(workspace)
    refresh_notices(ledger, found)
    running = ledger.work.leased(KIND)
    idle = [duty for duty in found if isinstance(duty, Duty) and duty.id not in running]
    due = states_of(workspace, ledger, idle, now).items()
    return [name for _, name in sorted((it.due_at, name) for name, it in due if it.state == "due")]
