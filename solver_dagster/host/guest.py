"""Dagster's web server and daemon as guests in storage that others may use.

The daemon takes every run, backfill and schedule that it finds for its own: it launches or fails
what is queued, ends what runs too long, and deletes the state of schedules that it does not know.
So it is shown only ours. This reaches into Dagster, whose version is pinned.
"""

from collections.abc import Sequence
from itertools import islice
from typing import Any, cast

import dagster as dg
from dagster._core.execution.backfill import PartitionBackfill
from dagster._core.scheduler.instigation import InstigatorState, InstigatorTick
from dagster._core.storage.daemon_cursor import DaemonCursorStorage
from dagster._core.workspace.context import (
    IWorkspaceProcessContext,
    WorkspaceProcessContext,
    WorkspaceRequestContext,
)

from solver_dagster.core import clock
from solver_dagster.defs.names import LOCATION
from solver_dagster.defs.ownership import WORKSPACE_TAG, Ours
from solver_dagster.host.instance import WorkspaceInstance
from solver_dagster.host.watchdog import CLOCK_TOLERANCE_SECONDS


class DaemonContext(IWorkspaceProcessContext[WorkspaceRequestContext]):
    """The web server's code location, with an instance that lists only what is ours."""

    def __init__(self, context: WorkspaceProcessContext, ours: Ours) -> None:
        self._context, self._instance = context, _OurPart(ours)

    @property
    def instance(self) -> dg.DagsterInstance:
        return self._instance

    @property
    def version(self) -> str:
        return self._context.version

    def create_request_context(self, source: Any | None = None) -> WorkspaceRequestContext:
        return self._context.create_request_context(source)

    def reload_code_location(self, name: str) -> None:
        self._context.reload_code_location(name)

    def reload_workspace(self) -> None:
        self._context.reload_workspace()

    def refresh_workspace(self) -> None:
        self._context.refresh_workspace()


class _OurPart(WorkspaceInstance):
    """A view of the instance that shares its storage, its launcher and its settings."""

    def __init__(self, ours: Ours) -> None:
        vars(self).update(vars(ours.instance))
        self._ours = ours

    @property
    def daemon_cursor_storage(self) -> DaemonCursorStorage:
        return cast(DaemonCursorStorage, self._ours.cursors)

    def get_run_records(
        self,
        filters: dg.RunsFilter | None = None,
        limit: int | None = None,
        order_by: str | None = None,
        ascending: bool = False,
        cursor: str | None = None,
        bucket_by: Any = None,
    ) -> Sequence[dg.RunRecord]:
        if limit and not order_by:
            return list(islice(self._ours.records(filters, cursor, ascending=ascending), limit))
        found = super().get_run_records(filters, None, order_by, ascending, cursor)
        return [record for record in found if self._ours.has_run(record.dagster_run)][:limit]

    def get_runs(
        self,
        filters: dg.RunsFilter | None = None,
        cursor: str | None = None,
        limit: int | None = None,
        bucket_by: Any = None,
        ascending: bool = False,
    ) -> Sequence[dg.DagsterRun]:
        records = self.get_run_records(filters, limit, ascending=ascending, cursor=cursor)
        return [record.dagster_run for record in records]

    def get_backfills(self, *arguments: Any, **options: Any) -> Sequence[PartitionBackfill]:
        return list(filter(self._is_our_backfill, super().get_backfills(*arguments, **options)))

    def all_instigator_state(self, *arguments: Any, **options: Any) -> Sequence[InstigatorState]:
        states = super().all_instigator_state(*arguments, **options)
        return [state for state in states if state.origin.location_name == LOCATION]

    def get_ticks(
        self,
        origin_id: str,
        selector_id: str,
        before: float | None = None,
        *arguments: Any,
        **options: Any,
    ) -> Sequence[InstigatorTick]:
        """A schedule would wait for a tick that a wrong clock has put in the future."""
        before = before or clock.now().timestamp() + CLOCK_TOLERANCE_SECONDS
        return super().get_ticks(origin_id, selector_id, before, *arguments, **options)

    def _is_our_backfill(self, backfill: PartitionBackfill) -> bool:
        if WORKSPACE_TAG in backfill.tags:
            return backfill.tags[WORKSPACE_TAG].startswith(self._ours.marks)
        its_runs = dg.RunsFilter.for_backfill(backfill.backfill_id)
        return self._ours.is_own_storage or bool(self._ours.runs(its_runs, limit=1))
