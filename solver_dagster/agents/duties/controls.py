"""What a person decides about duties: which are paused, and which folders they may use."""

from pathlib import Path

from solver_dagster.agents.duties.duty import KIND, Duty, duty_ids, read_duties
from solver_dagster.agents.duties.state import survey_duties
from solver_dagster.agents.routines.ids import find_id
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.work.agenda import Agenda
from solver_dagster.core.work.pausing import Pauses


def pause_duty(workspace: Workspace, duty_id: str, *, paused: bool) -> str:
    """A duty whose file is gone can be resumed, so that no pause is left behind."""
    pauses = Pauses(Ledger.open(workspace))
    known = [*duty_ids(workspace), *(name.removeprefix(f"{KIND} ") for name in pauses.listed())]
    work = WorkKey(KIND, find_id(duty_id, known, KIND))
    pauses.set(work, paused=paused)
    return (
        f"The {work} is paused."
        if paused
        else f"The {work} is resumed.{pauses.remark_on_resuming()}"
    )


def allow(workspace: Workspace, folder: Path) -> None:
    """Allows exactly this folder. A folder inside it has to be allowed by itself."""
    if folder.is_relative_to(workspace.state.resolve()):
        raise BadInput(
            f"{folder} is the workspace's own state, which no model may see; use another folder"
        )
    ledger, duties = Ledger.open(workspace), read_duties(workspace)
    to_be_made = any(isinstance(duty, Duty) and duty.folder == folder for duty in duties)
    if not (folder.is_dir() or to_be_made):
        raise BadInput(f"{folder} is not a folder; make it first, or check the spelling")
    ledger.folders.allow(folder)
    survey_duties(workspace, Agenda(ledger))


def revoke(workspace: Workspace, folder: Path) -> None:
    ledger = Ledger.open(workspace)
    if not ledger.folders.revoke(folder):
        raise BadInput(f"{folder} has not been allowed, so there is nothing to revoke")
    survey_duties(workspace, Agenda(ledger))
