"""Sensors that start no runs: they end dead ones, make backups and tell the webhook."""

import logging
from contextlib import suppress

import dagster as dg

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import SolverError
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.webhook import announce_failed_run, send_notices
from solver_dagster.days.records import KIND
from solver_dagster.defs.days.limit import tend_pool
from solver_dagster.defs.orphans import end_overdue_runs, fail_orphans
from solver_dagster.defs.ownership import Ours
from solver_dagster.defs.runs import why_stopped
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

    @dg.run_failure_sensor(**site.sensor_options("failed_runs", slower=2))
    def failed_runs(context: dg.RunFailureSensorContext) -> None:
        """Notes each failed run for the webhook."""
        run = context.dagster_run
        if not (ours := site.resource.ours(context)).has_run(run):
            return
        if why_stopped(context.instance, run.run_id) != "crash":
            return
        steps = [event.step_failure_data.error for event in context.get_step_failure_events()]
        detail = next((error.message for error in steps if error), context.failure_event.message)
        announce(ours, run.run_id, run.job_name, context.partition_key, detail or "")

    return dg.Definitions(sensors=[housekeeping, failed_runs])


def back_up(workspace: Workspace) -> None:
    """Make today's backup if there is none. A failure is only logged, so that the work goes on."""
    try:
        if backups := Ledger.open(workspace).backups:
            backups.make_daily()
    except (SolverError, OSError) as error:
        logger.warning("The ledger was not backed up: %s", error)


def announce(ours: Ours, run_id: str, job: str, day: str | None, detail: str) -> None:
    """Note a failed run for the webhook. If a check stopped a day, the ledger gives the detail."""
    with suppress(SolverError):
        work = Ledger.open(ours.workspace).work.get(WorkKey(KIND, day or ""))
        if work and work.outcome == "failed" and _was_stopped_by_a_check(ours.instance, run_id):
            detail = work.detail
    announce_failed_run(ours.workspace, run_id, job, day, detail)


def _was_stopped_by_a_check(instance: dg.DagsterInstance, run_id: str) -> bool:
    entries = instance.all_logs(run_id, of_type=dg.DagsterEventType.ASSET_CHECK_EVALUATION)
    checks = (entry.get_dagster_event().asset_check_evaluation_data for entry in entries)
    return any(
        check.blocking and not check.passed and check.severity is dg.AssetCheckSeverity.ERROR
        for check in checks
    )
