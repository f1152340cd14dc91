"""Sensors that start no runs: they end orphaned ones and tell the webhook."""

import warnings

import dagster as dg

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.webhook import send_notices
from solver_dagster.defs.orphans import fail_orphans
from solver_dagster.defs.ownership import Ours
from solver_dagster.defs.resources import WorkspaceResource, sensor_options
from solver_dagster.defs.runs import why_stopped
from solver_dagster.host.launch import announce

# Dagster's own failure sensor passes this parameter, and then warns about it.
warnings.filterwarnings("ignore", "Parameter `owners`", dg.BetaWarning)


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
        if not Ours(context.instance, workspace.open()).has_run(run):
            return
        if why_stopped(context.instance, run.run_id) != "crash":
            return
        steps = [event.step_failure_data.error for event in context.get_step_failure_events()]
        detail = next((error.message for error in steps if error), context.failure_event.message)
        announce(workspace.open(), run.run_id, run.job_name, context.partition_key, detail or "")

    return dg.Definitions(sensors=[housekeeping, failed_runs])
