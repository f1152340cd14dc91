"""The job behind `solver maintain-models`, with its weekly schedule."""

from collections.abc import Mapping, Sequence

import dagster as dg

from solver_dagster.core import markdown
from solver_dagster.core.config.off_peak import WEEKDAYS
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.work.agenda import Agenda
from solver_dagster.core.work.pausing import Pauses
from solver_dagster.days.maintenance.workflow import (
    SCHEDULE,
    SENSOR,
    WEEKLY_AT,
    Maintenance,
    MaintenanceReport,
    survey_maintenance,
)
from solver_dagster.defs.names import Names
from solver_dagster.defs.ownership import Ours
from solver_dagster.defs.resources import WorkspaceResource
from solver_dagster.defs.runs import intent_of, running_work
from solver_dagster.defs.sensors import Starter, due_sensor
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


class Resuming(Starter[Maintenance]):
    """Goes on with maintenance that was deferred or killed, without waiting a week."""

    sensor, job, idle = SENSOR, JOB, "No unfinished maintenance is due."

    def survey(self, ours: Ours, agenda: Agenda) -> Sequence[Maintenance]:
        return [survey_maintenance(ours.workspace, agenda)]

    def request(self, names: Names, item: Maintenance) -> dg.RunRequest:
        return dg.RunRequest(run_config=_if_due(names))

    def open(self, workspace: Workspace, tags: Mapping[str, str]) -> Maintenance:
        return Maintenance(workspace)


def _if_due(names: Names) -> dict[str, object]:
    return {"ops": {names.of(review_models.__name__): {"config": {"if_due": True}}}}


def build(site: Site) -> dg.Definitions:
    workspace, job = site.workspace, site.job(JOB, review_models)
    settings, status = workspace.settings.maintenance, dg.DefaultScheduleStatus
    weekly = dg.ScheduleDefinition(
        name=site.names.of(SCHEDULE),
        job=job,
        # Cron counts days from Sunday.
        cron_schedule=f"{WEEKLY_AT:%M %H} * * {(WEEKDAYS.index(settings.weekday) + 1) % 7}",
        run_config=_if_due(site.names),
        should_execute=lambda _: not Pauses(Ledger.open(Workspace.at(workspace.root))).holds(),
        execution_timezone="UTC",
        default_status=status.RUNNING if settings.enabled else status.STOPPED,
    )
    sensor = due_sensor(site, Resuming(), configured=settings.enabled)
    return dg.Definitions(jobs=[job], schedules=[weekly], sensors=[sensor])
