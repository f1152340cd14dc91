"""The job behind `solver maintain-models`, with its weekly schedule."""

import dagster as dg

from solver_dagster.core import clock, markdown
from solver_dagster.core.config.off_peak import WEEKDAYS
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.work.pausing import Pauses
from solver_dagster.core.work.status import Status
from solver_dagster.days.maintenance.workflow import WEEKLY_AT, Maintenance, MaintenanceReport
from solver_dagster.defs.ownership import Ours
from solver_dagster.defs.resources import WorkspaceResource
from solver_dagster.defs.runs import intent_of, running_work
from solver_dagster.defs.sensors import Due, due_sensor
from solver_dagster.defs.site import Site

JOB = "maintain_models"


class MaintenanceConfig(dg.Config):
    if_due: bool = False


def review_models(
    context: dg.OpExecutionContext, config: MaintenanceConfig, workspace: WorkspaceResource
) -> None:
    """Proposes a tested replacement for a configured model that is retired or has no quota."""
    with running_work(context):
        intent = intent_of(context.instance, context.run, if_due=config.if_due)
        _show(context, Maintenance(workspace.open()).run(intent))


def _show(context: dg.OpExecutionContext, report: MaintenanceReport) -> None:
    context.add_output_metadata({"outcome": report.outcome, "detail": report.detail})
    if report.url:
        context.add_output_metadata({"pull_request": dg.MetadataValue.url(report.url)})
    if report.findings.trials:
        results = dg.MetadataValue.md(report.findings.markdown(markdown.inline))
        context.add_output_metadata({"results": results})


def build(site: Site) -> dg.Definitions:
    workspace, job = site.workspace, site.job(JOB, review_models)
    settings, status = workspace.settings.maintenance, dg.DefaultScheduleStatus
    if_due = {"ops": {site.names.of(review_models.__name__): {"config": {"if_due": True}}}}
    weekly = dg.ScheduleDefinition(
        name=site.names.of("weekly_maintenance"),
        job=job,
        # Cron counts days from Sunday.
        cron_schedule=f"{WEEKLY_AT:%M %H} * * {(WEEKDAYS.index(settings.weekday) + 1) % 7}",
        run_config=if_due,
        should_execute=lambda _: not Pauses(Ledger.open(Workspace.at(workspace.root))).holds(),
        execution_timezone="UTC",
        default_status=status.RUNNING if settings.enabled else status.STOPPED,
    )

    @due_sensor(site, JOB, configured=settings.enabled)
    def resume_maintenance(ours: Ours) -> list[Due] | str:
        """Goes on with maintenance that was deferred or killed, without waiting a week."""
        item = Maintenance(ours.workspace)
        is_idle = Status.of(item.work).is_unfinished and not item.ledger.work.is_leased(item.key)
        if is_idle and item.is_due(clock.now()):
            return [Due(item, dg.RunRequest(run_config=if_due))]
        return "No unfinished maintenance is due."

    return dg.Definitions(jobs=[job], schedules=[weekly], sensors=[resume_maintenance])
