"""The day's definitions, around one partitions definition."""

import warnings
from datetime import timedelta

import dagster as dg

from solver_dagster.core.config.cron import longest_gap
from solver_dagster.core.config.settings import ScheduleSettings
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.defs.days import pull_requests, triggers
from solver_dagster.defs.days.assets import define_assets
from solver_dagster.defs.days.checks import define_checks
from solver_dagster.defs.days.resources import JOB, RESOURCE, DayResource
from solver_dagster.defs.ownership import job_tags
from solver_dagster.defs.sensors import due_sensor
from solver_dagster.defs.site import Site

_LATE = timedelta(hours=12)  # Time for a day to wait out an outage or a spent quota.


def partitions_of(workspace: Workspace) -> dg.DailyPartitionsDefinition:
    start = workspace.settings.schedule.start.isoformat()
    return dg.DailyPartitionsDefinition(start_date=start, timezone="UTC", end_offset=1)


def freshness_of(schedule: ScheduleSettings) -> dg.FreshnessPolicy | None:
    """Warns after one turn of the schedule with nothing published, and fails after three."""
    if not schedule.days:
        return None
    gap = longest_gap(schedule.cron)
    return dg.FreshnessPolicy.time_window(3 * gap + _LATE, warn_window=gap + _LATE)


def build(site: Site) -> dg.Definitions:
    settings, names, days = site.workspace.settings, site.names, partitions_of(site.workspace)
    assets = define_assets(names, days, freshness_of(settings.schedule))
    job = dg.define_asset_job(
        names.of(JOB),
        dg.AssetSelection.assets(*assets),
        description="One day: claim a problem, solve it, verify the solution and publish it.",
        run_tags=job_tags(names),
        executor_def=dg.in_process_executor,
    )
    # A check with partitions is a preview API, which is why Dagster's versions are bounded.
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        checks = define_checks(names, days, sonar=settings.sonar.configured)
    settling = site.job(pull_requests.JOB, pull_requests.settle)
    return dg.Definitions(
        assets=assets,
        asset_checks=checks,
        jobs=[job, settling],
        schedules=[triggers.build_schedule(site)],
        sensors=[due_sensor(site, triggers.CatchUp()), pull_requests.build_sensor(site, settling)],
        resources={names.of(RESOURCE): DayResource(workspace=site.resource)},
    )
