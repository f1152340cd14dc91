"""The folder that a duty works in."""

from solver_dagster.agents.duties.duty import Duty, read_duties
from solver_dagster.agents.duties.questions import (
    hold_notice,
    is_held,
    refresh_notices,
)
from solver_dagster.agents.tools.folder import Folder
from solver_dagster.agents.tools.hidden import Hidden
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput, WorkFailed
from solver_dagster.core.ledger import Ledger


def require_allowed(workspace: Workspace, ledger: Ledger, duty: Duty) -> None:
    if is_held(ledger, duty):
        refresh_notices(ledger, read_duties(workspace))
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
