"""Keeping our part of Dagster's history to `[schedule] keep_runs`, and the ledger backed up.

The instance's `delete_run` would take a run's materialisations with it, and leave its file on the
disk. So this deletes from Dagster's tables, which are the same on SQLite and PostgreSQL.
"""

import logging
import shutil
from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import dagster as dg
from dagster._core.storage.event_log import SqlEventLogStorage, SqliteEventLogStorage
from dagster._core.storage.event_log.schema import (
    AssetCheckExecutionsTable,
    AssetEventTagsTable,
    SqlEventLogStorageTable,
)
from dagster._core.storage.runs import SqlRunStorage
from dagster._core.storage.runs.schema import RunsTable, RunTagsTable
from dagster._core.storage.schedules import SqlScheduleStorage
from dagster._core.storage.schedules.schema import JobTickTable
from dagster._core.storage.tags import REPOSITORY_LABEL_TAG
from sqlalchemy import ColumnElement, Connection, Select, and_, func, or_, select

from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import SolverError
from solver_dagster.core.retention import ClockReadings
from solver_dagster.defs.housekeeping import back_up
from solver_dagster.defs.ownership import MARK_PREFIX, WORKSPACE_TAG, Ours
from solver_dagster.host.instance import naming_storage_faults, origin_of, our_instigators

KEEP_SKIPPED_TICKS = timedelta(hours=1)
KEEP_SENSOR_TICKS = timedelta(days=30)

_FINISHED = ("SUCCESS", "FAILURE", "CANCELED")
_PLANNED = "ASSET_MATERIALIZATION_PLANNED"
_MATERIALISED = "ASSET_MATERIALIZATION"
_OBSERVED = "ASSET_OBSERVATION"
_RUNS_AT_ONCE = 500
_RUN_ID = "????????-????-????-????-????????????"
_events, _checks = SqlEventLogStorageTable.c, AssetCheckExecutionsTable.c
_runs, _tags, _ticks = RunsTable.c, RunTagsTable.c, JobTickTable.c

logger = logging.getLogger(__name__)


def prune_and_back_up(instance: dg.DagsterInstance, workspace: Workspace) -> None:
    """A failure of either is only logged, since it must not stop the work."""
    try:
        with naming_storage_faults(workspace):
            prune(instance, workspace)
    except (SolverError, OSError) as error:
        logger.warning("Old runs were not pruned: %s", error)
    back_up(workspace)


def prune(instance: dg.DagsterInstance, workspace: Workspace) -> None:
    """Each partition keeps its latest materialisation, observation and checks, whatever their age.

    A red partition also keeps the run that failed.
    """
    ours, keep = Ours(instance, workspace), workspace.settings.schedule.keep_runs
    runs, events = instance.run_storage, instance.event_log_storage
    if not (isinstance(runs, SqlRunStorage) and isinstance(events, SqlEventLogStorage)):
        return

    readings = ClockReadings.take(workspace.state)

    def cutoff_of(period: timedelta) -> datetime:
        """Dagster's columns hold UTC with no zone."""
        return readings.cutoff(min(period, keep)).astimezone(UTC).replace(tzinfo=None)

    cutoff = cutoff_of(keep)
    _delete_runs(ours, runs, events, cutoff)
    # Listed before the runs are, so that a run which starts now does not look like a deleted one.
    files = _files_of(instance, _RUN_ID) if ours.is_own_storage else []
    runless = _is_marked(ours)
    if ours.is_own_storage:
        with runs.connect() as connection:
            left = set(connection.scalars(select(_runs.run_id)))
        _remove(path for path in files if path.name.partition(".")[0] not in left)
        with events.index_connection() as connection:
            old = select(_events.run_id).where(_events.timestamp < cutoff).distinct()
            kept = left.intersection(connection.scalars(old))
        runless |= _has_no_mark() & _events.run_id.not_in(kept)
    _delete_events(events, runless & (_events.timestamp < cutoff))
    _delete_ticks(ours, cutoff, cutoff_of(KEEP_SENSOR_TICKS), cutoff_of(KEEP_SKIPPED_TICKS))


def our_materialisations(
    ours: Ours, asset: dg.AssetKey, partitions: Collection[str]
) -> dict[str, list[int]]:
    """The ids of our materialisation events for these partitions, by partition."""
    found: dict[str, list[int]] = {}
    if not (
        partitions and isinstance(events := ours.instance.event_log_storage, SqlEventLogStorage)
    ):
        return found
    query = select(_events.id, _events.partition, _events.run_id, _is_marked(ours), _has_no_mark())
    query = query.where(
        _events.asset_key == asset.to_string(),
        _events.partition.in_(partitions),
        _events.dagster_event_type == _MATERIALISED,
    )
    with events.index_connection() as connection:
        rows = connection.execute(query).all()
    for event_id, partition, run_id, is_marked, has_no_mark in rows:
        run = ours.instance.get_run_by_id(run_id)
        if ours.has_run(run) if run else is_marked or (has_no_mark and ours.is_own_storage):
            found.setdefault(partition, []).append(event_id)
    return found


def forget_materialisations(ours: Ours, asset: dg.AssetKey, ids: Collection[int]) -> None:
    """Delete these events. Dagster itself can wipe only a whole asset."""
    if isinstance(events := ours.instance.event_log_storage, SqlEventLogStorage):
        with events.index_transaction() as connection:
            _delete_where(connection, _events.id.in_(ids))
        events.wipe_asset_cached_status(asset)


def _is_marked(ours: Ours) -> ColumnElement[bool]:
    return or_(*(_events.step_key.startswith(mark) for mark in ours.marks))


def _has_no_mark() -> ColumnElement[bool]:
    """A real step is never taken for a mark, since a step's name cannot hold a hyphen."""
    return _events.step_key.is_(None) | ~_events.step_key.startswith(MARK_PREFIX)


def _runs_that_did_not_materialise(events: SqlEventLogStorage) -> set[str]:
    """The runs that were the last to try a partition, and left it without a materialisation."""
    last = _latest(_PLANNED, _MATERIALISED)
    query = select(_events.run_id).where(
        _events.id.in_(last), _events.dagster_event_type == _PLANNED
    )
    with events.index_connection() as connection:
        return set(connection.scalars(query))


def _delete_runs(
    ours: Ours, runs: SqlRunStorage, events: SqlEventLogStorage, cutoff: datetime
) -> None:
    """A run's events take over its mark, so that those which outlive it are still known as ours."""
    query = select(_runs.run_id).where(_runs.status.in_(_FINISHED), _runs.update_timestamp < cutoff)
    if not ours.is_own_storage:  # Others may have millions, which need not be read.
        is_marked = (_tags.key == WORKSPACE_TAG) & (_tags.value == ours.mark)
        label = origin_of(ours.workspace).get_label()
        is_named = (_tags.key == REPOSITORY_LABEL_TAG) & (_tags.value == label)
        query = query.where(_runs.run_id.in_(select(_tags.run_id).where(is_marked | is_named)))
    with runs.connect() as connection:
        old = list(connection.scalars(query))
    red = _runs_that_did_not_materialise(events) if old else set()
    for start in range(0, len(old), _RUNS_AT_ONCE):
        found = ours.runs(dg.RunsFilter(old[start : start + _RUNS_AT_ONCE]))
        expired = [
            run.run_id
            for run in found
            if not (run.status == dg.DagsterRunStatus.FAILURE and run.run_id in red)
        ]
        with events.index_transaction() as connection:
            theirs = SqlEventLogStorageTable.update().where(_events.run_id.in_(expired))
            connection.execute(theirs.values(step_key=ours.mark))
        for run_id in expired:
            _remove(_files_of(ours.instance, run_id))
            ours.instance.compute_log_manager.delete_logs(prefix=[run_id])
            runs.delete_run(run_id)


def _files_of(instance: dg.DagsterInstance, run_pattern: str) -> list[Path]:
    files = list(Path(instance.storage_directory()).glob(run_pattern))
    if isinstance(events := instance.event_log_storage, SqliteEventLogStorage):
        shards = Path(events.path_for_shard("")).parent
        for suffix in (".db", ".db-wal", ".db-shm", ".db-draft"):
            files += shards.glob(run_pattern + suffix)
    return files


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def _delete_events(events: SqlEventLogStorage, expired: ColumnElement[bool]) -> None:
    if isinstance(events, SqliteEventLogStorage):
        with events.run_connection("") as runless:
            runless.execute(SqlEventLogStorageTable.delete().where(expired))
    with events.index_transaction() as connection:
        latest_checks = select(func.max(_checks.id)).where(_checks.execution_status != "PLANNED")
        latest_checks = latest_checks.group_by(
            _checks.asset_key, _checks.check_name, _checks.partition
        )
        superseded = and_(
            _checks.evaluation_event_storage_id.in_(select(_events.id).where(expired)),
            _checks.id.not_in(latest_checks),
        )
        connection.execute(AssetCheckExecutionsTable.delete().where(superseded))

        # A check is known as ours by its event, so that stays for as long as the check does.
        check_event = _checks.evaluation_event_storage_id
        of_checks = select(check_event).where(check_event.is_not(None))
        # SQLite would hand out the highest id again, and sensors that have passed it would not see.
        highest = select(func.max(SqlEventLogStorageTable.alias().c.id))
        kept = (_latest(_MATERIALISED), _latest(_OBSERVED), of_checks, highest)
        _delete_where(connection, and_(expired, *(_events.id.not_in(ids) for ids in kept)))


def _delete_ticks(
    ours: Ours, cutoff: datetime, sensor_cutoff: datetime, skipped_cutoff: datetime
) -> None:
    if not isinstance(ticks := ours.instance.schedule_storage, SqlScheduleStorage):
        return
    states, repository = our_instigators(ours.instance), origin_of(ours.workspace)
    is_ours: ColumnElement[bool] = _ticks.selector_id.in_([state.selector_id for state in states])
    if not ours.is_own_storage:  # Another workspace's sensors have the same names.
        origins = (repository.get_instigator_origin(it.instigator_name) for it in states)
        is_ours &= _ticks.job_origin_id.in_([origin.get_id() for origin in origins])
    # The UI would show one from the future as the latest, and it records nothing that happened.
    is_ahead = _ticks.timestamp > (clock.now() + KEEP_SKIPPED_TICKS).replace(tzinfo=None)
    is_idle = (_ticks.status == "SKIPPED") & (is_ahead | (_ticks.timestamp < skipped_cutoff))
    of_a_sensor = (_ticks.type == "SENSOR") & (is_idle | (_ticks.timestamp < sensor_cutoff))
    with ticks.connect() as connection:
        expired = of_a_sensor | (_ticks.timestamp < cutoff)
        connection.execute(JobTickTable.delete().where(is_ours & expired))


def _delete_where(connection: Connection, condition: ColumnElement[bool]) -> None:
    tagged = AssetEventTagsTable.c.event_id.in_(select(_events.id).where(condition))
    connection.execute(AssetEventTagsTable.delete().where(tagged))
    connection.execute(SqlEventLogStorageTable.delete().where(condition))


def _latest(*event_types: str) -> Select[Any]:
    """The id of each partition's last event of these types."""
    events = SqlEventLogStorageTable.alias().c
    query = select(func.max(events.id)).where(events.dagster_event_type.in_(event_types))
    return query.group_by(events.asset_key, events.partition)
