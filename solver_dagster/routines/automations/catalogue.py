"""The folder of manifests."""

import os
from dataclasses import dataclass
from pathlib import Path
from zoneinfo import ZoneInfo

from solver_dagster.config.workspace import Workspace
from solver_dagster.errors import BadInput
from solver_dagster.routines.automations.manifest import MANIFEST_NAME, Automation, read_automation
from solver_dagster.routines.ids import Broken, find_id, visible_entries


@dataclass(frozen=True)
class Catalogue:
    workspace: Workspace

    @property
    def folder(self) -> Path:
        return self.workspace.resolve(self.workspace.settings.automations.folder)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.workspace.settings.schedule.timezone)

    def read_all(self) -> list[Automation | Broken]:
        """In the order of their ids. One broken file stops nothing else."""
        found: list[Automation | Broken] = []
        zone = self.zone
        for name, path in self._paths().items():
            try:
                found.append(read_automation(path, zone))
            except BadInput as error:
                found.append(Broken.of(name, error))
        return found

    def read(self, automation_id: str) -> Automation:
        return read_automation(self.path_of(automation_id), self.zone)

    def path_of(self, automation_id: str) -> Path:
        paths = self._paths()
        return paths[find_id(automation_id, paths, "automation")]

    def _paths(self) -> dict[str, Path]:
        candidates = (entry / MANIFEST_NAME for entry in visible_entries(self.folder))
        # Unlike `Path.is_file`, this does not raise for a folder that cannot be entered.
        return {path.parent.name: path for path in candidates if os.path.isfile(path)}  # noqa: PTH113
