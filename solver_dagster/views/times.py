"""Times for people, in the workspace's zone. Records and JSON keep them in UTC."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Self
from zoneinfo import ZoneInfo

from solver_dagster.core.config.workspace import Workspace

_STAMP = re.compile(r"\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ")


@dataclass(frozen=True)
class LocalTime:
    zone: ZoneInfo

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        return cls(ZoneInfo(workspace.settings.schedule.timezone))

    def __call__(self, moment: datetime) -> str:
        return f"{moment.astimezone(self.zone):%Y-%m-%d %H:%M %Z}"

    def within(self, message: str) -> str:
        """One of the product's messages, with the times that it names made local."""
        return _STAMP.sub(self._local, message)

    def _local(self, stamp: re.Match[str]) -> str:
        try:
            return self(datetime.fromisoformat(stamp[0]))
        except (ValueError, OverflowError):  # A message may quote a service.
            return stamp[0]
