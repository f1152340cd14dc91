"""Runs whose process died or hangs. Dagster would count them as running for hours."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, timedelta

import dagster as dg
import psutil

from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.ledger.leases import Process
from solver_dagster.defs.ownership import PROCESS_TAG, Ours
from solver_dagster.defs.runs import OVERDUE_TAG

# The prefix hides these tags in the UI. Each holds its run's id, as a re-execution inherits tags.
LEASE_TAG, BEGUN_TAG = ".dagster/solver_lease", ".dagster/solver_begun"

LONGEST_START, LONGEST_RUN = timedelta(minutes=30), timedelta(hours=2)

_RUNNING = [
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]


def process_tags() -> dict[str, str]:
    return {PROCESS_TAG: json.dumps(Process.current())}


def worker_tags(instance: dg.DagsterInstance, run: dg.DagsterRun) -> dict[str, str]:
    """Names the process that started the run. A step's own process may end long before the run."""
    starts = instance.all_logs(run.run_id, of_type=dg.DagsterEventType.RUN_START)
    pids = {entry.get_dagster_event().pid for entry in starts} - {1}  # Every container has a 1.
    own = psutil.Process()
    worker = next((it for it in (own, *own.parents()) if it.pid in pids), None)
    return {PROCESS_TAG: json.dumps(Process.of(worker)) if worker else "", BEGUN_TAG: run.run_id}


@contextmanager
def showing_life(workspace: Workspace, run_id: str) -> Iterator[dict[str, str]]:
    """Other machines cannot see this process, but they see its lease. Yields the run's tags."""
    if workspace.settings.ledger.url_env is None:
        yield {}
        return
    with Ledger.open(workspace).work.lease(_key_of(run_id)):
        yield {LEASE_TAG: run_id}


def fail_orphans(ours: Ours) -> list[dg.DagsterRun]:
    running = ours.runs(dg.RunsFilter(statuses=_RUNNING))
    gone = [run.run_id for run in running if _has_lost_its_process(run, ours.workspace)]
    # Asked again, since a run that has just ended has no process either.
    orphans = ours.runs(dg.RunsFilter(gone, statuses=_RUNNING)) if gone else []
    for run in orphans:
        ours.instance.report_run_failed(run, "The run's process died.")
    return orphans


def end_overdue_runs(ours: Ours) -> None:
    """Hold our runs to the times that `solver up` allows, where a host sets no limits."""
    instance, now = ours.instance, clock.now()
    if instance.run_monitoring_enabled and instance.run_monitoring_max_runtime_seconds:
        return
    for record in list(ours.records(dg.RunsFilter(statuses=_RUNNING))):
        run = record.dagster_run
        if record.start_time is None:
            is_overdue = record.update_timestamp.replace(tzinfo=UTC) + LONGEST_START < now
        else:
            is_overdue = record.start_time + LONGEST_RUN.total_seconds() < now.timestamp()
        if is_overdue and ours.has_whole_run(run):
            instance.add_run_tags(run.run_id, {OVERDUE_TAG: run.run_id})
            with suppress(Exception):  # A launcher may no longer reach the run's machine.
                instance.run_launcher.terminate(run.run_id)
            instance.report_run_failed(run, "The run took too long, so it was stopped.")


def _has_lost_its_process(run: dg.DagsterRun, workspace: Workspace) -> bool:
    if run.tags.get(LEASE_TAG) == run.run_id:
        return not Ledger.open(workspace).work.is_leased(_key_of(run.run_id))
    is_early = run.status in (dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTING)
    if is_early and run.remote_job_origin:  # It has no process yet, unless a command made it.
        return False
    if run.parent_run_id and run.tags.get(BEGUN_TAG) != run.run_id:  # The process is its parent's.
        return False
    process = run.tags.get(PROCESS_TAG)
    return bool(process and Process(*json.loads(process)).is_known_dead())


def _key_of(run_id: str) -> WorkKey:
    return WorkKey("run", run_id)
