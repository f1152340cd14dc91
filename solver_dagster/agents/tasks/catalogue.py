"""The folder of manifests: reading them, and changing one's status and nothing else."""

import os
import stat
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from zoneinfo import ZoneInfo

import tomlkit
from tomlkit.exceptions import TOMLKitError

from solver_dagster.agents.routines.ids import Broken, find_id, misnamed, visible_entries
from solver_dagster.agents.tasks.manifest import (
    KIND,
    MANIFEST_NAME,
    Task,
    manifest_error,
    read_table,
    read_task,
)
from solver_dagster.core.config.files import read_text, replace_file
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput
from solver_dagster.core.text import split_mark


@dataclass(frozen=True)
class Catalogue:
    workspace: Workspace

    @property
    def folder(self) -> Path:
        return self.workspace.resolve(self.workspace.settings.automations.folder)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.workspace.settings.schedule.timezone)

    def read_all(self) -> list[Task | Broken]:
        """In the order of their ids. One broken file stops nothing else."""
        found: list[Task | Broken] = []
        paths = self._paths()
        for name in paths:
            try:
                found.append(self._read(name, paths))
            except BadInput as error:
                found.append(Broken.of(name, error))
        others = (entry for entry in visible_entries(self.folder) if entry.name not in paths)
        return sorted([*found, *filter(None, map(_stray, others))], key=lambda each: each.id)

    def read(self, task_id: str) -> Task:
        paths = self._paths()
        return self._read(find_id(task_id, paths, KIND), paths)

    def ids(self) -> list[str]:
        return list(self._paths())

    def path_of(self, task_id: str) -> Path:
        paths = self._paths()
        return paths[find_id(task_id, paths, KIND)]

    def _read(self, name: str, paths: dict[str, Path]) -> Task:
        """A renamed folder is the task. A copy may be a backup, which must not fire as well."""
        task = _read_unless_seen(paths[name], self.zone)
        if (original := task.manifest.id) != name and original in paths:
            raise manifest_error(
                f"{task.path} has the `id` of the task {original}; "
                f'to run it as a task of its own, set id = "{name}"'
            )
        return task

    def _paths(self) -> dict[str, Path]:
        candidates = (entry / MANIFEST_NAME for entry in visible_entries(self.folder))
        # Unlike `Path.is_file`, this does not raise for a folder that cannot be entered.
        return {path.parent.name: path for path in candidates if os.path.isfile(path)}  # noqa: PTH113


def _stray(entry: Path) -> Broken | None:
    """A manifest under another name, or one that has no folder of its own."""
    files = [entry, *entry.glob("*")] if os.path.isdir(entry) else [entry]  # noqa: PTH112
    for file in files:
        if misnamed(file) or file.suffix.lower() == ".toml":
            folder = file.parent if file != entry else entry.with_name(entry.name.split(".")[0])
            return Broken.stray(entry.name, file, folder / MANIFEST_NAME)
    return None


def _read_unless_seen(path: Path, zone: ZoneInfo) -> Task:
    """Two sensors read every manifest at each tick, and parsing costs far more than reading."""
    try:
        content = read_text(path)
    except BadInput:
        return read_task(path, zone)
    return _parsed(path, zone, hash(content))


@lru_cache(maxsize=2048)
def _parsed(path: Path, zone: ZoneInfo, _content: int) -> Task:
    return read_task(path, zone)


def set_status(path: Path, status: str) -> None:
    """Works on any valid TOML, so that a manifest with a mistake in it can be paused too."""
    table = read_table(path)
    if table.get("status") == status:
        return
    target = path.resolve()  # A manifest that is a link into someone's dotfiles stays one.
    try:
        mark, text = split_mark(target.read_bytes().decode())
        mode = stat.S_IMODE(target.stat().st_mode)
        replace_file(target, mark + _with_status(text, status))
        target.chmod(mode)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from error
    except TOMLKitError as error:
        raise BadInput(f"toml: {path}: {error}", reason="bad_toml") from error


def _with_status(text: str, status: str) -> str:
    document = tomlkit.parse(text)
    if "status" not in document:
        return f'status = "{status}"' + ("\r\n" if "\r\n" in text else "\n") + text
    document["status"] = status
    return document.as_string()
