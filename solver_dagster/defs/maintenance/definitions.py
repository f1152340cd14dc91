"""The job behind `solver maintain-models`, with its weekly schedule."""

import dagster as dg

from solver_dagster.config.off_peak import WEEKDAYS
from solver_dagster.config.workspace import Workspace
from solver_dagster.defs.failures import failing_the_step
from solver_dagster.defs.resources import WorkspaceResource, sensor_options
from solver_dagster.delivery import text
from solver_dagster.ledger import Ledger
from solver_dagster.maintenance.workflow import Maintenance, unfinished_since


@dg.op(out=dg.Out(dg.Nothing))
def review_models(context: dg.OpExecutionContext, workspace: WorkspaceResource) -> None:
    with failing_the_step():
        report = Maintenance(workspace.open()).run()
    context.add_output_metadata({"outcome": report.outcome, "detail": report.detail})
    if report.url:
        context.add_output_metadata({"pull_request": dg.MetadataValue.url(report.url)})
    if report.findings.trials:
        results = dg.MetadataValue.md(report.findings.markdown(text.inline))
        context.add_output_metadata({"results": results})


@dg.job
def maintain_models() -> None:
    """Proposes a tested replacement for a configured model that is retired or has no quota."""
    review_models()


def build(workspace: Workspace) -> dg.Definitions:
    settings, status = workspace.settings.maintenance, dg.DefaultScheduleStatus
    weekly = dg.ScheduleDefinition(
        name="weekly_maintenance",
        job=maintain_models,
        # After Gemini's reset and DeepSeek's peak hours. Cron counts days from Sunday.
        cron_schedule=f"23 11 * * {(WEEKDAYS.index(settings.weekday) + 1) % 7}",
        execution_timezone="UTC",
        default_status=status.RUNNING if settings.enabled else status.STOPPED,
    )

    @dg.sensor(job=maintain_models, **sensor_options(workspace, configured=settings.enabled))
    def resume_maintenance(workspace: WorkspaceResource) -> dg.RunRequest | dg.SkipReason:
        """Goes on with maintenance that was deferred or killed, without waiting a week."""
        if since := unfinished_since(Ledger.open(workspace.open())):
            return dg.RunRequest(run_key=since)
        return dg.SkipReason("No unfinished maintenance is due.")

    return dg.Definitions(jobs=[maintain_models], schedules=[weekly], sensors=[resume_maintenance])
