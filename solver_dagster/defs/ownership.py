"""Which of the things in a Dagster instance are this workspace's. Others may share its storage.

Names do not tell: another location may have a job `daily`, and another workspace has all our
names. So a run, a backfill and an event that has no run each bear the workspace's mark.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice

import dagster as dg
from dagster._core.events import AssetObservationData, StepMaterializationData
from dagster._core.execution.backfill import PartitionBackfill
from dagster._core.instance.utils import RUNLESS_JOB_NAME, RUNLESS_RUN_ID
from dagster._core.remote_origin import RemoteRepositoryOrigin
from dagster._core.scheduler.instigation import InstigatorState
from dagster._core.storage.daemon_cursor import DaemonCursorStorage
from dagster._core.workspace.load_target import ModuleTarget

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.defs.identity import folder_mark, mark_of
from solver_dagster.defs.markdown import LOCATION
from solver_dagster.host import storage
from solver_dagster.host.storage import home

# The prefix hides them in the UI.
WORKSPACE_TAG, PROCESS_TAG = ".dagster/solver_workspace", ".dagster/solver_process"

AssetEvent = dg.AssetMaterialization | dg.AssetObservation | dg.AssetCheckEvaluation

_RUNS_A_PAGE = 100


def load_target(workspace: Workspace) -> ModuleTarget:
    """The code location as `solver up` loads it."""
    return ModuleTarget(LOCATION, None, str(home(workspace)), None)


def workspace_tags(workspace: Workspace) -> dict[str, str]:
    return {WORKSPACE_TAG: mark_of(workspace)}


class Ours:
    """The one way to list what is in an instance."""

    def __init__(self, instance: dg.DagsterInstance, workspace: Workspace) -> None:
        self.instance = instance
        self._workspace = workspace

    @cached_property
    def mark(self) -> str:
        return mark_of(self._workspace)

    @cached_property
    def is_own_storage(self) -> bool:
        """Whether it lies in this workspace's folder."""
        return storage.lies_in(self.instance, home(self._workspace))

    @cached_property
    def marks(self) -> tuple[str, ...]:
        """How our marks begin. Storage that moves with the folder has those of earlier paths."""
        return (self.mark, folder_mark(self._workspace)) if self.is_own_storage else (self.mark,)

    @cached_property
    def origin(self) -> RemoteRepositoryOrigin:
        """That of whatever `solver up` starts. It names the workspace's folder."""
        [location] = load_target(self._workspace).create_origins()
        return RemoteRepositoryOrigin(location, "__repository__")

    @cached_property
    def cursors(self) -> DaemonCursorStorage:
        shared = self.instance.daemon_cursor_storage
        return shared if self.is_own_storage else _MarkedCursors(shared, self.mark)

    def has_run(self, run: dg.DagsterRun) -> bool:
        """One with no mark is ours only where no other workspace can have started it."""
        if WORKSPACE_TAG in run.tags:
            return run.tags[WORKSPACE_TAG].startswith(self.marks)
        origin = run.remote_job_origin
        if self.is_own_storage:
            return PROCESS_TAG in run.tags or bool(origin and origin.location_name == LOCATION)
        return bool(origin and origin.repository_origin == self.origin)

    def has_backfill(self, backfill: PartitionBackfill) -> bool:
        if WORKSPACE_TAG in backfill.tags:
            return backfill.tags[WORKSPACE_TAG].startswith(self.marks)
        its_runs = dg.RunsFilter.for_backfill(backfill.backfill_id)
        return self.is_own_storage or bool(self.runs(its_runs, limit=1))

    def runs(self, filters: dg.RunsFilter, limit: int | None = None) -> list[dg.DagsterRun]:
        """The newest first."""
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

    def instigators(self, location: str = LOCATION) -> Sequence[InstigatorState]:
        """Our schedules and sensors. Dagster keeps one state for each name in a location."""
        states = self.instance.all_instigator_state() if self.instance.schedule_storage else ()
        return [state for state in states if state.origin.location_name == location]

    def report(self, event: AssetEvent) -> None:
        """Records an event with no run. It has no step either, so that column takes the mark."""
        kinds = dg.DagsterEventType
        data: StepMaterializationData | AssetObservationData | dg.AssetCheckEvaluation
        if isinstance(event, dg.AssetMaterialization):
            kind, data = kinds.ASSET_MATERIALIZATION, StepMaterializationData(event)
        elif isinstance(event, dg.AssetObservation):
            kind, data = kinds.ASSET_OBSERVATION, AssetObservationData(event)
        else:
            kind, data = kinds.ASSET_CHECK_EVALUATION, event
        marked = dg.DagsterEvent(
            kind.value, RUNLESS_JOB_NAME, event_specific_data=data, step_key=self.mark
        )
        self.instance.report_dagster_event(marked, RUNLESS_RUN_ID)


class _MarkedCursors(DaemonCursorStorage):
    def __init__(self, shared: DaemonCursorStorage, mark: str) -> None:
        self._shared, self._prefix = shared, f"{mark}/"

    def get_cursor_values(self, keys: set[str]) -> Mapping[str, str]:
        found = self._shared.get_cursor_values({self._prefix + key for key in keys})
        return {key.removeprefix(self._prefix): value for key, value in found.items()}

    def set_cursor_values(self, pairs: Mapping[str, str]) -> None:
        self._shared.set_cursor_values({self._prefix + key: it for key, it in pairs.items()})
