"""Where each duty stands, and which are due."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from solver_dagster.config.workspace import Workspace
from solver_dagster.ledger import Ledger
from solver_dagster.ledger.inbox import InboxItem
from solver_dagster.ledger.work import Work
from solver_dagster.routines.duties.duty import KIND, Duty, read_duties
from solver_dagster.routines.duties.questions import is_held, questions_by_duty, refresh_notices
from solver_dagster.routines.history import Progress, postponed_until


@dataclass(frozen=True)
class Standing:
    state: Literal["waiting", "held", "deferred", "scheduled", "due"]
    due_at: datetime | None = None
    """None while it waits for a person."""
    question: InboxItem | None = None


def standing(workspace: Workspace, ledger: Ledger, duty: Duty, now: datetime) -> Standing:
    questions = questions_by_duty(ledger)[duty.id]
    return _standing(workspace, ledger, duty, ledger.work.get(duty.work), questions, now)


def standings(
    workspace: Workspace, ledger: Ledger, duties: Sequence[Duty], now: datetime
) -> dict[str, Standing]:
    works = {work.key: work for work in ledger.work.of_kind(KIND)}
    questions = questions_by_duty(ledger)
    return {
        duty.id: _standing(workspace, ledger, duty, works.get(duty.id), questions[duty.id], now)
        for duty in duties
    }


def due_duties(workspace: Workspace, now: datetime) -> list[str]:
    """Longest overdue first, without those that are running."""
    found = read_duties(workspace)
    ledger = Ledger.open(workspace)
    refresh_notices(ledger, found)
    running = ledger.work.leased(KIND)
    idle = [duty for duty in found if isinstance(duty, Duty) and duty.id not in running]
    due = standings(workspace, ledger, idle, now).items()
    return [name for _, name in sorted((it.due_at, name) for name, it in due if it.state == "due")]


def _standing(
    workspace: Workspace,
    ledger: Ledger,
    duty: Duty,
    work: Work | None,
    questions: Sequence[InboxItem],
    now: datetime,
) -> Standing:
    if questions and questions[-1].is_waiting:
        return Standing("waiting", question=questions[-1])
    if is_held(ledger, duty):
        return Standing("held")
    if until := postponed_until(work, duty.file.flexible):
        return Standing("deferred" if until > now else "due", until)
    progress = Progress.of(work)
    answered_at = questions[-1].closed_at if questions else None
    may_retry = progress.failures < workspace.settings.duties.failures_before_inbox
    if progress.settled_at is None or (progress.open_run and may_retry):
        return Standing("due", now)
    if answered_at and answered_at > progress.settled_at:
        return Standing("due", answered_at)
    due_at = progress.settled_at + duty.file.every
    return Standing("scheduled" if due_at > now else "due", due_at)
