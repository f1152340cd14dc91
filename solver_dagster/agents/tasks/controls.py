"""Pausing and resuming a scheduled task."""

from solver_dagster.agents.tasks.catalogue import Catalogue, set_status
from solver_dagster.agents.tasks.manifest import ACTIVE, PAUSED
from solver_dagster.agents.tasks.timetable import FIRING_IS_OFF, Timetable
from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.work.pausing import Pauses


def pause_task(workspace: Workspace, task_id: str, *, paused: bool) -> str:
    """Sets the status in the manifest, where Codex keeps it too. Returns what was done."""
    catalogue, ledger = Catalogue(workspace), Ledger.open(workspace)
    if paused:
        set_status(path := catalogue.path_of(task_id), PAUSED)
        Timetable(workspace, ledger).stop_watching(path.parent.name, "it was paused", clock.now())
        return f"{task_id} is {PAUSED}."
    set_status(catalogue.read(task_id).path, ACTIVE)
    off = "" if workspace.settings.automations.enabled else f"\n{FIRING_IS_OFF}"
    return f"{task_id} is {ACTIVE}.{Pauses(ledger).remark_on_resuming()}{off}"
