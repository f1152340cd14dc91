"""Pausing everything, or one piece of work."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger, WorkKey

EVERYTHING, _PAUSES = WorkKey("all", "work"), WorkKey("pause", "pauses")
_SWITCHED_OFF = WorkKey("pause", "switches"), "off"
_SOLVER_UP = WorkKey("daemon", "up")
_SEEN_EVERY = timedelta(minutes=5)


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

    def switched_off(self) -> list[str]:
        """The sensors and schedules that were not running when Dagster last looked."""
        return self.ledger.records.get(*_SWITCHED_OFF) or []

    def note_switched_off(self, names: Iterable[str]) -> None:
        if (off := sorted(names)) != self.switched_off():
            self.ledger.records.put(*_SWITCHED_OFF, off)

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


def is_attended(workspace: Workspace, ledger: Ledger) -> bool:
    """Whether `solver up` is running, or another daemon has lately run the sensors."""
    tick = timedelta(seconds=workspace.settings.schedule.sensor_seconds)
    return ledger.work.is_leased(_SOLVER_UP) or _unseen_for(ledger) < 2 * (_SEEN_EVERY + tick)


def note_attendance(ledger: Ledger) -> None:
    if not ledger.work.is_leased(_SOLVER_UP) and _unseen_for(ledger) > _SEEN_EVERY:
        ledger.records.put(_SOLVER_UP, "seen_at", clock.stamp(clock.now()))


def _unseen_for(ledger: Ledger) -> timedelta:
    seen_at = ledger.records.get(_SOLVER_UP, "seen_at")
    return abs(clock.now() - datetime.fromisoformat(seen_at)) if seen_at else timedelta.max
