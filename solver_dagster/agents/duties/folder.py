"""The folder that a duty works in."""

from contextlib import AbstractContextManager
from dataclasses import replace

from solver_dagster.agents.changes.snapshot import FolderSnapshot
from solver_dagster.agents.changes.working_copy import WorkingCopy
from solver_dagster.agents.duties.duty import Duty
from solver_dagster.agents.duties.questions import (
    hold_notice,
    is_held,
)
from solver_dagster.agents.duties.state import survey_duties
from solver_dagster.agents.tools.folder import Folder
from solver_dagster.agents.tools.hidden import Hidden
from solver_dagster.agents.tools.stand_ins import with_histories
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput, WorkFailed
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.sandbox import Sandbox
from solver_dagster.core.sandbox.packages import installed_packages
from solver_dagster.core.work.agenda import Agenda


def require_allowed(workspace: Workspace, ledger: Ledger, duty: Duty) -> None:
    if is_held(ledger, duty):
        survey_duties(workspace, Agenda(ledger))
        raise WorkFailed(hold_notice(duty), reason="held")


def open_folder(workspace: Workspace, duty: Duty) -> Folder:
    """Makes the folder if it is missing."""
    try:
        duty.folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        message = f"the {duty.work} cannot work in {duty.folder}: {error.strerror}"
        raise BadInput(message, reason="bad_folder") from error
    encoding = workspace.settings.duties.legacy_encoding
    folder = Folder(duty.folder, Hidden(duty.file.reveal, workspace.state), encoding)
    if folder.root != duty.folder:
        raise BadInput(f"{duty.folder} has just become a link", reason="bad_folder")
    return folder


def open_copy(
    workspace: Workspace, duty: Duty, original: FolderSnapshot, remarks: list[str] | None = None
) -> AbstractContextManager[WorkingCopy]:
    """A copy whose commands can run, with the duty's packages and its folder's git history."""
    Sandbox(workspace.settings.sandbox).probe()
    packages = installed_packages(duty.file.packages, workspace.state / "packages")
    [folder], not_allowed = with_histories([original.folder], Ledger.open(workspace).folders.allows)
    if remarks is not None:
        remarks += not_allowed
    sandbox = Sandbox(workspace.settings.sandbox, packages)
    return WorkingCopy.of(replace(original, folder=folder), sandbox)
