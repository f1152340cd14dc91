"""Sensors that start no runs: they end dead ones, make backups and tell the webhook."""

import logging

import dagster as dg

from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import SolverError
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.webhook import announce_failed_run, send_notices
from solver_dagster.defs.days.limit import tend_pool
from solver_dagster.defs.orphans import end_overdue_runs, fail_orphans
from solver_dagster.defs.ownership import PARTITION_TAG
from solver_dagster.defs.runs import why_stopped
from solver_dagster.defs.sensors import last_tick
from solver_dagster.defs.site import Site

logger = logging.getLogger(__name__)


def build(site: Site) -> dg.Definitions:
    @dg.sensor(**site.sensor_options("upkeep", slower=2))  # No new work waits for these two.
    def housekeeping(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Ends runs that died or hang, tells the webhook what is new, and backs the ledger up."""
        ours = site.resource.ours(context)
        orphans = fail_orphans(ours)
        if ours.is_guest:  # Otherwise `solver up` and its instance see to these.
            end_overdue_runs(ours)
            tend_pool(ours)
            back_up(ours.workspace)
        send_notices(ours.workspace)
        return dg.SkipReason(f"{len(orphans)} runs had lost their process.")

    # Dagster's own failure sensor would write in the log of each of a host's failed runs.
    @dg.sensor(**site.sensor_options("failed_runs", slower=2))
    def failed_runs(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Notes each failed run for the webhook."""
        ours, now = site.resource.ours(context), clock.now()
        since = last_tick(context, now) or now
        failed = dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE], updated_after=since)
        # A command announces its own run, which has no code location.
        runs = [run for run in reversed(ours.runs(failed)) if run.remote_job_origin]
        for run in runs:
            if why_stopped(ours.instance, run.run_id) == "crash":
                day, detail = run.tags.get(PARTITION_TAG), _why_failed(ours.instance, run)
                announce_failed_run(ours.workspace, run.run_id, run.job_name, day, detail)
        return dg.SensorResult(skip_reason=f"{len(runs)} runs had failed.", cursor=now.isoformat())

    return dg.Definitions(sensors=[housekeeping, failed_runs])


def back_up(workspace: Workspace) -> None:
    """Make today's backup if there is none. A failure is only logged, so that the work goes on."""
    try:
        if backups := Ledger.open(workspace).backups:
            backups.make_daily()
    except (SolverError, OSError) as error:
        logger.warning("The ledger was not backed up: %s", error)


def _why_failed(instance: dg.DagsterInstance, run: dg.DagsterRun) -> str:
    for entry in instance.all_logs(run.run_id, of_type=dg.DagsterEventType.STEP_FAILURE):
        step = entry.get_dagster_event().step_failure_data
        if step.user_failure_data and step.user_failure_data.description:
            return step.user_failure_data.description
        if step.error:
            return step.error.message
    endings = instance.all_logs(run.run_id, of_type=dg.DagsterEventType.RUN_FAILURE)
    return next((entry.get_dagster_event().message or "" for entry in endings), "")
