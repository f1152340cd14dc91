"""The day's definitions, around one partitions definition."""

import warnings

import dagster as dg

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.defs.days import pull_requests, triggers
from solver_dagster.defs.days.assets import define_assets
from solver_dagster.defs.days.checks import define_checks
from solver_dagster.defs.days.resources import JOB, DayResource
from solver_dagster.defs.resources import WorkspaceResource


def partitions_of(workspace: Workspace) -> dg.DailyPartitionsDefinition:
    start = workspace.settings.schedule.start.isoformat()
    return dg.DailyPartitionsDefinition(start_date=start, timezone="UTC", end_offset=1)


def build(workspace: Workspace) -> dg.Definitions:
    settings, days = workspace.settings, partitions_of(workspace)
    job = dg.define_asset_job(
        JOB,
        dg.AssetSelection.groups(JOB),
        description="One day: claim a problem, solve it, verify the solution and publish it.",
    )
    # A check with partitions is a preview API, which is why Dagster's version is pinned.
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        checks = define_checks(days, sonar=settings.sonar.configured)
    return dg.Definitions(
        assets=define_assets(days),
        asset_checks=checks,
        jobs=[job, pull_requests.settle_pull_requests],
        schedules=[triggers.build_schedule(workspace)],
        sensors=[triggers.build_catch_up(workspace), pull_requests.build_sensor(workspace)],
        resources={"day": DayResource(workspace=WorkspaceResource(root=str(workspace.root)))},
    )
