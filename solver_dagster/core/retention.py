"""What is old enough to delete, told so that a wrong clock cannot make anything look old.

The workspace keeps the times at which the clock was read. Age is the time that those readings
saw pass, and a leap between two of them counts for little.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Self

from solver_dagster.core import clock
from solver_dagster.core.config.files import replace_file

LONGEST_STEP = timedelta(hours=26)
"""A longer gap between two readings is a leap. Work that starts once a day makes none."""

NEVER = datetime.min.replace(tzinfo=UTC)

_LEAPS_PER_PERIOD = 10
_READINGS_KEPT = 10_000


@dataclass(frozen=True)
class ClockReadings:
    readings: Sequence[datetime]

    @classmethod
    def take(cls, state: Path) -> Self:
        """Reads the clock, and stores that reading with the earlier ones."""
        path = state / "clock-readings"
        try:
            readings = [datetime.fromisoformat(line) for line in path.read_text().split()]
        except (FileNotFoundError, ValueError):  # Starting over only keeps things for longer.
            readings = []
        readings = _with_reading(readings, clock.now())
        replace_file(path, "".join(f"{reading.isoformat()}\n" for reading in readings))
        return cls(readings)

    def cutoff(self, keep: timedelta) -> datetime:
        """What bears an earlier time has been kept for `keep`. `NEVER` if nothing surely has."""
        now = later = self.readings[-1]
        share = keep / _LEAPS_PER_PERIOD
        for reading in reversed(self.readings):
            gap = later - reading
            if gap <= timedelta(0):  # The clock has been set back since.
                continue
            if gap <= LONGEST_STEP:
                if gap >= keep:
                    return later - keep
                keep -= gap
            elif now - later > LONGEST_STEP:  # The clock has gone on from this leap.
                keep -= min(gap, share)
            later = reading
            if keep <= timedelta(0):
                return later
        return NEVER


def _with_reading(readings: Sequence[datetime], now: datetime) -> list[datetime]:
    """The last reading gives way to the new one where that leaves no leap."""
    is_needless = (
        len(readings) > 1 and readings[-2] <= readings[-1] <= now <= readings[-2] + LONGEST_STEP
    )
    return [*readings[-_READINGS_KEPT : -1 if is_needless else None], now]
