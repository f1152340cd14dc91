"""Sensors that start no runs: they end orphaned ones and tell the webhook."""

from contextlib import suppress

import dagster as dg

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import SolverError
from solver_dagster.core.ledger import Ledger, WorkKey
from solver_dagster.core.webhook import announce_failed_run, send_notices
from solver_dagster.days.records import KIND
from solver_dagster.defs.orphans import fail_orphans
from solver_dagster.defs.ownership import Ours
from solver_dagster.defs.resources import WorkspaceResource, sensor_options
from solver_dagster.defs.runs import why_stopped


def build(workspace: Workspace) -> dg.Definitions:
    options = sensor_options(workspace)
    options["minimum_interval_seconds"] *= 2  # No new work waits for these.

    @dg.sensor(name="upkeep", **options)
    def housekeeping(
        context: dg.SensorEvaluationContext, workspace: WorkspaceResource
    ) -> dg.SkipReason:
        """Marks runs whose process died as failed, and sends what is new to the webhook."""
        orphans = fail_orphans(context.instance, workspace.open())
        send_notices(workspace.open())
        return dg.SkipReason(f"{len(orphans)} runs had lost their process.")

    @dg.run_failure_sensor(**options)
    def failed_runs(context: dg.RunFailureSensorContext, workspace: WorkspaceResource) -> None:
        """Notes each failed run for the webhook."""
        run = context.dagster_run
        if not (ours := Ours(context.instance, workspace.open())).has_run(run):
            return
        if why_stopped(context.instance, run.run_id) != "crash":
            return
        steps = [event.step_failure_data.error for event in context.get_step_failure_events()]
        detail = next((error.message for error in steps if error), context.failure_event.message)
        announce(ours, run.run_id, run.job_name, context.partition_key, detail or "")

    return dg.Definitions(sensors=[housekeeping, failed_runs])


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
