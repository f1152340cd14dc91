"""The one way to define a sensor that asks what is due."""

from collections.abc import Callable, Iterable
from datetime import UTC
from itertools import islice
from typing import NamedTuple

import dagster as dg

from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import Unavailable
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.work.item import WorkItem
from solver_dagster.core.work.pausing import Pauses
from solver_dagster.defs.ownership import PARTITION_TAG, SENSOR_TAG, Ours, workspace_tags
from solver_dagster.defs.runs import failing_the_step, why_stopped
from solver_dagster.defs.site import Site

MOST_RUNS_PER_TICK = 25
"""The daemon submits runs one by one. What is left over is still due at the next tick."""

IN_FLIGHT = [
    dg.DagsterRunStatus[name]
    for name in ("NOT_STARTED", "QUEUED", "STARTING", "STARTED", "CANCELING")
]


class Due(NamedTuple):
    """Work and the request for its run. No run key is needed: the run checks that it is due."""

    item: WorkItem
    request: dg.RunRequest


Finder = Callable[[Ours], Iterable[Due] | str]
"""Gives what is due, the most urgent first, or says why nothing is."""


def due_sensor(
    site: Site, job: str, *, configured: bool = True, seconds: int | None = None
) -> Callable[[Finder], dg.SensorDefinition]:
    def define(find: Finder) -> dg.SensorDefinition:
        options = site.sensor_options(find.__name__, configured=configured)
        options["minimum_interval_seconds"] = seconds or options["minimum_interval_seconds"]

        @dg.sensor(description=find.__doc__, job_name=site.names.of(job), **options)
        def sensor(context: dg.SensorEvaluationContext) -> dg.SensorResult:
            with failing_the_step():
                found = find(ours := site.resource.ours(context))
                if Pauses(Ledger.open(ours.workspace)).holds():
                    found = "Everything is paused; `solver resume` or the job `resume` ends that."
                if isinstance(found, str):
                    return dg.SensorResult(skip_reason=found)
                wanted = (due.request for due in found if needs_a_run(ours, job, due))
                requests = [marked(it, ours.workspace) for it in islice(wanted, MOST_RUNS_PER_TICK)]
            return dg.SensorResult(requests, None if requests else "What is due has its run.")

        return sensor

    return define


def marked(request: dg.RunRequest, workspace: Workspace) -> dg.RunRequest:
    """Add the workspace's mark, which the daemon of a stock Dagster would not add."""
    return request.with_replaced_attrs(tags={**request.tags, **workspace_tags(workspace)})


def needs_a_run(ours: Ours, job: str, due: Due) -> bool:
    """Whether to start a run for this work: none is under way, and it is still due.

    If its last run ended without recording why, the ledger is told that first.
    """
    day = due.request.partition_key
    # A day is looked for by its tag alone, since a backfill's runs belong to another job.
    of_this_work = dg.RunsFilter(
        job_name=None if day else ours.names.of(job),
        tags={PARTITION_TAG: day} if day else due.request.tags,
    )
    latest = next(ours.records(of_this_work), None)
    if not latest or (run := latest.dagster_run).is_success:
        return True
    if not run.is_finished:
        return False
    why = why_stopped(ours.instance, run.run_id, by_itself=SENSOR_TAG in run.tags)
    launched_at = latest.create_timestamp.replace(tzinfo=UTC)
    refusal = _refusal(ours.instance, run) if why == "crash" else None
    is_news = why != "shutdown" and due.item.close_unrecorded(refusal or why, launched_at)
    return not is_news or due.item.is_due(clock.now())


def _refusal(instance: dg.DagsterInstance, run: dg.DagsterRun) -> Unavailable | None:
    """The error of a run that failed with a reason, such as an unread ticket, not by a crash."""
    for entry in instance.all_logs(run.run_id, of_type=dg.DagsterEventType.STEP_FAILURE):
        failure = entry.get_dagster_event().step_failure_data.user_failure_data
        if failure and "reason" in failure.metadata:
            return Unavailable(
                failure.description or "", reason=str(failure.metadata["reason"].value)
            )
    return None
