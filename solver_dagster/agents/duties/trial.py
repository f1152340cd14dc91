"""Trying a duty out. Nothing here changes its folder, its notes, its record or its schedule."""

from solver_dagster.agents.changes.change_set import ChangeSet
from solver_dagster.agents.changes.checks import CheckResult, run_checks
from solver_dagster.agents.changes.diff import diffs
from solver_dagster.agents.changes.snapshot import FolderSnapshot
from solver_dagster.agents.duties.changes import DutyChanges, RunChanges
from solver_dagster.agents.duties.conversation import DutyConversation
from solver_dagster.agents.duties.duty import Duty
from solver_dagster.agents.duties.folder import open_copy, open_folder, require_allowed
from solver_dagster.agents.routines.history import History, Run
from solver_dagster.agents.tools.loop import FINISHED, forget
from solver_dagster.core import clock
from solver_dagster.core.config.secrets import redact
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput, WorkFailed
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.sandbox import temporary_scratch


def check_folder(workspace: Workspace, duty: Duty) -> list[CheckResult]:
    """Runs each of the duty's checks on a copy of its folder as it is."""
    if not duty.file.checks:
        raise BadInput(
            f"the {duty.work} has no `checks`; add a command to `checks` in its file",
            reason="no_checks",
        )
    require_allowed(workspace, Ledger.open(workspace), duty)
    limits = workspace.settings.duties
    folder = FolderSnapshot.take(open_folder(workspace, duty), limits)
    with open_copy(workspace, duty, folder) as copy:
        each = ([check] for check in duty.file.checks)
        return [it for one in each for it in run_checks(one, copy.shell, limits.max_command_time)]


def dry_run(workspace: Workspace, duty: Duty) -> tuple[Run, RunChanges | None]:
    """The run that the duty would make now, however it ends, and what it would change."""
    require_allowed(workspace, ledger := Ledger.open(workspace), duty)
    kept = DutyChanges(workspace, History(ledger, duty.work))
    conversation = DutyConversation(workspace, duty, kept, dry_run=True)
    run = Run(number=kept.history.progress.runs + 1, started_at=clock.now())
    with ledger.work.lease(conversation.work), temporary_scratch() as store:
        changes = ChangeSet(store, duty.folder)
        forget(ledger, conversation.work, run.name)  # A killed one's replies would be played back.
        try:
            run.ending, _ = conversation.hold(run, changes)
        except WorkFailed as failure:
            run.ending, run.text = failure.reason, str(failure)
        finally:
            forget(ledger, conversation.work, run.name)
        files = diffs(changes, workspace.settings.duties.legacy_encoding)
    run.text = redact(run.text)
    run.verified = run.ending == FINISHED if duty.file.can_be_verified else None
    return run, RunChanges("not_applied", files, None) if files else None
