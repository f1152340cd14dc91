"""What is waiting on a person, from every source, and the two things that a person can do."""

from itertools import groupby
from pathlib import Path

from solver_dagster.agents.duties.duty import Duty, read_duties
from solver_dagster.agents.duties.questions import duty_of, is_hold, refresh_notices, run_of
from solver_dagster.agents.routines.history import RUNNING, History
from solver_dagster.agents.routines.ids import Broken
from solver_dagster.agents.tasks.catalogue import Catalogue
from solver_dagster.agents.tasks.manifest import Automation
from solver_dagster.agents.tasks.timetable import Timetable
from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.ledger.inbox import InboxItem
from solver_dagster.core.models import off_peak
from solver_dagster.core.work.item import end_waits
from solver_dagster.core.work.state import INTERRUPTED

MAX_ANSWER_CHARACTERS = 10_000


def waiting(workspace: Workspace) -> dict[str, list[InboxItem]]:
    """By bot, or by source for items that belong to none. Files are looked at first."""
    ledger = Ledger.open(workspace)
    refresh(workspace, ledger)
    return grouped(ledger)


def refresh(
    workspace: Workspace, ledger: Ledger
) -> tuple[list[Duty | Broken], list[Automation | Broken]]:
    """Brings the notices about routines' files up to date, and returns what it read."""
    duties, tasks = read_duties(workspace), Catalogue(workspace).read_all()
    refresh_notices(ledger, duties)
    Timetable(workspace, ledger).refresh_notices(tasks, clock.now())
    return duties, tasks


def grouped(ledger: Ledger) -> dict[str, list[InboxItem]]:
    groups = groupby(ledger.inbox.waiting(), lambda item: item.group)
    return {group: list(items) for group, items in groups}


def answer(workspace: Workspace, item_id: int, text: str) -> InboxItem:
    """Until a run has used an answer, another replaces it. A notice is dismissed by one."""
    if len(text) > MAX_ANSWER_CHARACTERS:
        raise BadInput(
            f"an answer has at most {MAX_ANSWER_CHARACTERS:,} characters; "
            "put anything longer in a file in the duty's folder, and name it"
        )
    ledger = Ledger.open(workspace)
    with ledger.atomic():
        if is_hold(item := ledger.inbox.get(item_id)):
            raise BadInput(f"no answer lifts a hold. {item.question}", reason="held")
        if can_be_corrected(ledger, item):
            item = ledger.inbox.ask_again(item)
        if item.source == off_peak.INBOX_SOURCE and item.is_waiting:
            if off_peak.consent(text) is None:
                raise BadInput(
                    f"that is none of the offered words, so nothing has changed. {item.question}",
                    reason="unclear_answer",
                )
            end_waits(ledger, off_peak.REASON)
        return ledger.inbox.answer(item_id, text)


def can_be_corrected(ledger: Ledger, item: InboxItem) -> bool:
    if item.closed_at is None or not item.takes_answer:
        return False
    if item.source == off_peak.INBOX_SOURCE:
        return not ledger.records.get(off_peak.USED_CONSENTS, str(item.id))
    history, asked_in = History(ledger, WorkKey(item.source, duty_of(item))), run_of(item)
    # A run that got no reply, as in an outage, has not used it.
    return history.progress.forgotten <= asked_in and not any(
        run.steps or run.ending in (RUNNING, INTERRUPTED) for run in history.after(asked_in)
    )


def allow(workspace: Workspace, folder: Path) -> None:
    """Exactly this folder: one inside it has to be named too."""
    if folder.is_relative_to(workspace.state.resolve()):
        raise BadInput(
            f"{folder} is the workspace's own state, which no model may see; use another folder"
        )
    ledger, duties = Ledger.open(workspace), read_duties(workspace)
    to_be_made = any(isinstance(duty, Duty) and duty.folder == folder for duty in duties)
    if not (folder.is_dir() or to_be_made):
        raise BadInput(f"{folder} is not a folder; make it first, or check the spelling")
    ledger.folders.allow(folder)
    refresh_notices(ledger, duties)


def revoke(workspace: Workspace, folder: Path) -> None:
    ledger = Ledger.open(workspace)
    if not ledger.folders.revoke(folder):
        raise BadInput(f"{folder} has not been allowed")
    refresh_notices(ledger, read_duties(workspace))
