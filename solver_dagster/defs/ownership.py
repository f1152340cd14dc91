"""Which of the things in a Dagster instance are this workspace's. Others may share its storage.

Names do not tell: another location may have a job `daily`, and another workspace has all our
names. So what a workspace stores there bears its mark. Only in a host's deployment, which starts
runs without that mark, does a name within our own code location tell.
"""

import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from hashlib import sha256
from itertools import islice
from pathlib import Path
from secrets import token_hex

import dagster as dg
from filelock import FileLock

from solver_dagster.core.config.files import replace_file
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.defs.names import LOCATION, PLAIN, Names

MARK_PREFIX = "solver-"
# The prefix hides these tags in the UI.
WORKSPACE_TAG, PROCESS_TAG = ".dagster/solver_workspace", ".dagster/solver_process"

PARTITION_TAG, SENSOR_TAG = "dagster/partition", "dagster/sensor_name"
INSTANCE_MODULE = "solver_dagster.host.instance"
DAY_ASSETS = (
    *("problem", "difficulty_assessment", "exam"),
    *("candidate_solution", "verification_report", "published_commit"),
)

AssetEvent = dg.AssetMaterialization | dg.AssetObservation | dg.AssetCheckEvaluation

_IDENTITY = WorkKey("dagster", "identity")
_RUNS_A_PAGE = 100


def home(workspace: Workspace) -> Path:
    """The workspace's own `DAGSTER_HOME`."""
    return workspace.state / "dagster"


def databases(home: Path) -> tuple[Path, Path, Path]:
    """Where Dagster keeps the runs, the index of their events, and the ticks by default."""
    history = home / "history"
    return history / "runs.db", history / "runs" / "index.db", home / "schedules" / "schedules.db"


def mark_of(workspace: Workspace) -> str:
    """The machines of a cluster share one mark, and a copy of a folder has another."""
    if workspace.settings.ledger.url_env:
        return MARK_PREFIX + _token_in(Ledger.open(workspace))
    return _folder_mark(workspace) + _digest(os.fsencode(workspace.root.resolve()))


def workspace_tags(workspace: Workspace) -> dict[str, str]:
    return {WORKSPACE_TAG: mark_of(workspace)}


def job_tags(names: Names) -> dict[str, str]:
    """What our jobs put on their runs, whoever launches them. It needs no workspace on the disk."""
    return {"solver/pipeline": names.of("solver")}


class Ours:
    """This workspace's part of an instance. Runs are listed only through this class."""

    def __init__(
        self, instance: dg.DagsterInstance, workspace: Workspace, names: Names = PLAIN
    ) -> None:
        self.instance = instance
        self.workspace = workspace
        self.names = names

    @cached_property
    def is_guest(self) -> bool:
        """Whether the instance is a host's, and not the one that `solver` opens and looks after."""
        if not self.instance.is_persistent:
            return True
        custom = self.instance.get_ref().custom_instance_class_data
        return custom is None or custom.module_name != INSTANCE_MODULE

    @cached_property
    def mark(self) -> str:
        return mark_of(self.workspace)

    @cached_property
    def is_own_storage(self) -> bool:
        """Whether the instance's three databases lie in this workspace's folder."""
        if not self.instance.is_persistent:
            return False
        ref = self.instance.get_ref()
        storages = ref.run_storage_data, ref.event_storage_data, ref.schedule_storage_data
        folders = (storage and storage.config_dict.get("base_dir") for storage in storages)
        return all(
            isinstance(folder, str) and Path(folder).resolve() == database.parent.resolve()
            for folder, database in zip(folders, databases(home(self.workspace)), strict=True)
        )

    @cached_property
    def marks(self) -> tuple[str, ...]:
        """The prefixes of our marks. Storage that moved with the folder has earlier paths' too."""
        return (self.mark, _folder_mark(self.workspace)) if self.is_own_storage else (self.mark,)

    @cached_property
    def cursors(self) -> "Cursors":
        return Cursors(self.instance, "" if self.is_own_storage else f"{self.mark}/")

    @property
    def day_assets(self) -> set[dg.AssetKey]:
        return set(map(self.names.asset, DAY_ASSETS))

    def has_run(self, run: dg.DagsterRun) -> bool:
        """A run with no mark is ours only if no other workspace can have started it."""
        origin = run.remote_job_origin
        is_here = self.is_guest and origin and origin.location_name == self.names.location
        if is_here and not self.day_assets.isdisjoint(run.asset_selection or ()):
            return True  # One run of a backfill may serve several workspaces.
        if WORKSPACE_TAG in run.tags:
            return run.tags[WORKSPACE_TAG].startswith(self.marks)
        if is_here:
            return job_tags(self.names).items() <= run.tags.items()
        if not origin or origin.location_name != LOCATION:
            return self.is_own_storage and PROCESS_TAG in run.tags
        loaded = origin.repository_origin.code_location_origin.get_display_metadata()
        return self.is_own_storage or loaded.get("working_directory") == str(home(self.workspace))

    def has_whole_run(self, run: dg.DagsterRun) -> bool:
        """Whether one of our runs has no step of a host's. A host's job may select our assets."""
        if run.asset_selection:
            return self.day_assets.issuperset(run.asset_selection)
        return job_tags(self.names).items() <= run.tags.items()

    def runs(self, filters: dg.RunsFilter, limit: int | None = None) -> list[dg.DagsterRun]:
        """Our runs that match the filter, the newest first."""
        return [record.dagster_run for record in islice(self.records(filters), limit)]

    def records(
        self, filters: dg.RunsFilter | None, cursor: str | None = None, *, ascending: bool = False
    ) -> Iterator[dg.RunRecord]:
        size = 1  # Most callers want the latest run alone, and it is nearly always ours.
        while page := self.instance.get_run_records(filters, size, None, ascending, cursor):
            yield from (record for record in page if self.has_run(record.dagster_run))
            if len(page) < size:
                return
            cursor, size = page[-1].dagster_run.run_id, _RUNS_A_PAGE

    def report(self, event: AssetEvent) -> None:
        """Record an event that has no run. The instance that `solver` opens adds our mark."""
        self.instance.report_runless_asset_event(event)


class Cursors:
    """Dagster's store of named values, under a prefix that keeps workspaces apart."""

    def __init__(self, instance: dg.DagsterInstance, prefix: str) -> None:
        self._shared, self._prefix = instance.daemon_cursor_storage, prefix

    def get_cursor_values(self, keys: set[str]) -> Mapping[str, str]:
        found = self._shared.get_cursor_values({self._prefix + key for key in keys})
        return {key.removeprefix(self._prefix): value for key, value in found.items()}

    def set_cursor_values(self, pairs: Mapping[str, str]) -> None:
        self._shared.set_cursor_values({self._prefix + key: it for key, it in pairs.items()})


def _folder_mark(workspace: Workspace) -> str:
    """The prefix of this folder's marks, wherever it is moved. It outlasts a lost ledger."""
    path = workspace.state / "identity"
    if not path.exists():
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                replace_file(path, token_hex())
    return MARK_PREFIX + _digest(path.read_bytes())


def _token_in(ledger: Ledger) -> str:
    if ledger.records.get(_IDENTITY, "token") is None:
        with ledger.atomic():
            if ledger.records.get(_IDENTITY, "token") is None:
                ledger.records.put(_IDENTITY, "token", token_hex(16))
    return str(ledger.records.get(_IDENTITY, "token"))


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]
