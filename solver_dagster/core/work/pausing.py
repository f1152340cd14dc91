"""Pausing everything, or one piece of work."""

from dataclasses import dataclass

from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger, WorkKey

EVERYTHING, _PAUSES = WorkKey("all", "work"), WorkKey("pause", "pauses")


@dataclass(frozen=True)
class Pauses:
    """Paused work does not start by itself. What a person starts still runs."""

    ledger: Ledger

    def set(self, key: WorkKey, *, paused: bool) -> None:
        if paused:
            self.ledger.records.put(_PAUSES, str(key), clock.stamp(clock.now()))
        else:
            self.ledger.records.delete(_PAUSES, str(key))

    def holds(self, key: WorkKey = EVERYTHING) -> bool:
        return not self.listed().keys().isdisjoint({str(key), str(EVERYTHING)})

    def listed(self) -> dict[str, str]:
        """When each pause began, by the name of the work."""
        return self.ledger.records.under(_PAUSES)

    def remark_on_resuming(self) -> str:
        """What to add to the news that one piece of work has been resumed."""
        return " Everything is still paused, until `solver resume`." if self.holds() else ""


def pause_everything(workspace: Workspace, *, paused: bool) -> str:
    """Returns a sentence that says what was done."""
    pauses = Pauses(Ledger.open(workspace))
    pauses.set(EVERYTHING, paused=paused)
    if paused:
        return "Nothing starts by itself until `solver resume`. Runs under way go on."
    still = f" Still paused: {', '.join(listed)}." if (listed := pauses.listed()) else ""
    return f"Work starts by itself again.{still}"


def what_is_paused(workspace: Workspace, ledger: Ledger) -> list[str]:
    """The names of all paused work but scheduled tasks, whose manifests hold their status."""
    listed = ["everything" if name == str(EVERYTHING) else name for name in Pauses(ledger).listed()]
    return listed if workspace.settings.schedule.days else [*listed, "days (days = false)"]
