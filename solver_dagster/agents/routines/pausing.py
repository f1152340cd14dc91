"""Pausing everything, one duty or one scheduled task. Each function says what it did."""

from solver_dagster.agents.duties.duty import KIND, duty_ids
from solver_dagster.agents.routines.ids import find_id
from solver_dagster.agents.tasks.catalogue import Catalogue, set_status
from solver_dagster.agents.tasks.manifest import ACTIVE, PAUSED
from solver_dagster.agents.tasks.timetable import Timetable
from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.work.state import EVERYTHING, Pauses

FIRING_IS_OFF = "Nothing fires by itself until you set `enabled = true` under [automations]."


def pause_everything(workspace: Workspace, *, paused: bool) -> str:
    pauses = Pauses(Ledger.open(workspace))
    pauses.set(EVERYTHING, paused=paused)
    if paused:
        return "Nothing starts by itself until `solver resume`. Runs under way go on."
    still = f" Still paused: {', '.join(listed)}." if (listed := pauses.listed()) else ""
    return f"Work starts by itself again.{still}"


def pause_duty(workspace: Workspace, duty_id: str, *, paused: bool) -> str:
    """A duty whose file is gone can be resumed, so that no pause is left behind."""
    pauses = Pauses(Ledger.open(workspace))
    known = [*duty_ids(workspace), *(name.removeprefix(f"{KIND} ") for name in pauses.listed())]
    work = WorkKey(KIND, find_id(duty_id, known, KIND))
    pauses.set(work, paused=paused)
    return f"The {work} is paused." if paused else f"The {work} is resumed.{_unless_all(pauses)}"


def pause_task(workspace: Workspace, automation_id: str, *, paused: bool) -> str:
    """Its manifest holds its status, as Codex has it."""
    catalogue, ledger = Catalogue(workspace), Ledger.open(workspace)
    if paused:
        set_status(path := catalogue.path_of(automation_id), PAUSED)
        Timetable(workspace, ledger).stop_watching(path.parent.name, "it was paused", clock.now())
        return f"{automation_id} is {PAUSED}."
    set_status(catalogue.read(automation_id).path, ACTIVE)
    off = "" if workspace.settings.automations.enabled else f"\n{FIRING_IS_OFF}"
    return f"{automation_id} is {ACTIVE}.{_unless_all(Pauses(ledger))}{off}"


def what_is_paused(workspace: Workspace, ledger: Ledger) -> list[str]:
    """Apart from scheduled tasks, each of which has its own status."""
    listed = ["everything" if name == str(EVERYTHING) else name for name in Pauses(ledger).listed()]
    return listed if workspace.settings.schedule.days else [*listed, "days (days = false)"]


def _unless_all(pauses: Pauses) -> str:
    return " Everything is still paused, until `solver resume`." if pauses.holds() else ""
