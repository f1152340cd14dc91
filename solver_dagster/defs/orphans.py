"""Runs whose process died. Dagster would show them as running, and count them, for hours."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.ledger.leases import Process
from solver_dagster.defs.ownership import PROCESS_TAG, Ours

LEASE_TAG = ".dagster/solver_lease"  # The prefix hides it in the UI.

_RUNNING = [
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]


def process_tags() -> dict[str, str]:
    return {PROCESS_TAG: json.dumps(Process.current())}


@contextmanager
def showing_life(workspace: Workspace, run_id: str) -> Iterator[dict[str, str]]:
    """Other machines cannot see this process, but they see its lease. Yields the run's tags."""
    if workspace.settings.ledger.url_env is None:
        yield {}
        return
    with Ledger.open(workspace).work.lease(_key_of(run_id)):
        yield {LEASE_TAG: run_id}


def fail_orphans(instance: dg.DagsterInstance, workspace: Workspace) -> list[dg.DagsterRun]:
    ours = Ours(instance, workspace)
    running = ours.runs(dg.RunsFilter(statuses=_RUNNING))
    gone = [run.run_id for run in running if _has_lost_its_process(run, workspace)]
    # Asked again, since a run that has just ended has no process either.
    orphans = ours.runs(dg.RunsFilter(gone, statuses=_RUNNING)) if gone else []
    for run in orphans:
        instance.report_run_failed(run, "The run's process died.")
    return orphans


def _has_lost_its_process(run: dg.DagsterRun, workspace: Workspace) -> bool:
    if run.tags.get(LEASE_TAG) == run.run_id:  # A re-executed run inherits its parent's tags.
        return not Ledger.open(workspace).work.is_leased(_key_of(run.run_id))
    is_early = run.status in (dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTING)
    if is_early and run.remote_job_origin:  # It has no process yet, unless a command made it.
        return False
    return PROCESS_TAG in run.tags and Process(*json.loads(run.tags[PROCESS_TAG])).is_known_dead()


def _key_of(run_id: str) -> WorkKey:
    return WorkKey("run", run_id)
