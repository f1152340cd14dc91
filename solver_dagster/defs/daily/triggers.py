"""What starts a day without a person: the schedule, and the sensor that heals missed days."""

from datetime import date, timedelta

import dagster as dg

from solver_dagster import clock
from solver_dagster.config.workspace import Workspace
from solver_dagster.daily.catch_up import next_day
from solver_dagster.daily.days import Days
from solver_dagster.daily.services import Services
from solver_dagster.defs.daily import views
from solver_dagster.defs.daily.assets import PUBLISHED
from solver_dagster.defs.daily.resources import JOB, day_config
from solver_dagster.defs.resources import WorkspaceResource, sensor_options
from solver_dagster.ledger import Ledger

_PARTITION, _SENSOR = "dagster/partition", "dagster/sensor_name"
_IN_FLIGHT = [
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]
_RUNS_AN_HOUR = 5
_SHOWN_A_TICK = 100


def build_schedule(workspace: Workspace) -> dg.ScheduleDefinition:
    status = dg.DefaultScheduleStatus

    @dg.schedule(
        job_name=JOB,
        cron_schedule=workspace.settings.schedule.cron,
        execution_timezone="UTC",
        default_status=status.RUNNING if workspace.exists else status.STOPPED,
    )
    def daily_schedule(
        context: dg.ScheduleEvaluationContext, workspace: WorkspaceResource
    ) -> dg.RunRequest | dg.SkipReason:
        """Runs today, unless it is running or has ended."""
        opened, day = workspace.open(), context.scheduled_execution_time.date()
        record = Days(Ledger.open(opened)).get(day)
        if day < opened.settings.schedule.start:
            return dg.SkipReason(f"The first day is {opened.settings.schedule.start}.")
        if record.is_delivered or record.outcome == "failed":
            return dg.SkipReason(f"{day} is already {record.outcome}.")
        if any(run.tags[_PARTITION] == str(day) for run in _days_in_flight(context.instance)):
            return dg.SkipReason(f"{day} is already running.")
        return _request(day)

    return daily_schedule


def build_catch_up(workspace: Workspace) -> dg.SensorDefinition:
    @dg.sensor(job_name=JOB, **sensor_options(workspace))
    def catch_up(
        context: dg.SensorEvaluationContext, workspace: WorkspaceResource
    ) -> dg.SensorResult:
        """Runs days that never ran or were deferred, oldest first, within the request budget."""
        services, instance = Services(workspace.open()), context.instance
        in_flight = _days_in_flight(instance)
        busy = {run.tags[_PARTITION] for run in in_flight}
        events = _published_elsewhere(services, instance, busy)
        choice: date | str = "A day is being caught up."
        if not any(_SENSOR in run.tags for run in in_flight):
            choice = next_day(services, lambda day: str(day) in busy or _keeps_dying(instance, day))
        if isinstance(choice, str):
            return dg.SensorResult(skip_reason=choice, asset_events=events)
        return dg.SensorResult([_request(choice)], asset_events=events)

    return catch_up


def _request(day: date) -> dg.RunRequest:
    return dg.RunRequest(partition_key=str(day), run_config=day_config())


def _days_in_flight(instance: dg.DagsterInstance) -> list[dg.DagsterRun]:
    """By tag and not by job, since a backfill's runs belong to another."""
    runs = instance.get_runs(dg.RunsFilter(statuses=_IN_FLIGHT))
    return [run for run in runs if _PARTITION in run.tags]


def _keeps_dying(instance: dg.DagsterInstance, day: date) -> bool:
    """A run that is killed records no pause of its own."""
    recent = dg.RunsFilter(
        tags={_PARTITION: str(day)}, created_after=clock.now() - timedelta(hours=1)
    )
    return instance.get_runs_count(recent) >= _RUNS_AN_HOUR


def _published_elsewhere(
    services: Services, instance: dg.DagsterInstance, busy: set[str]
) -> list[dg.AssetMaterialization]:
    """Days that a merge or another machine published turn green without a run."""
    shown = instance.get_materialized_partitions(PUBLISHED) | busy
    days = services.days.with_outcome("published") - services.days.running()
    start = services.settings.schedule.start
    unshown = sorted(day for day in days if str(day) not in shown and day >= start)
    return [
        dg.AssetMaterialization(
            PUBLISHED, partition=str(day), metadata=views.delivery(services.days.get(day))
        )
        for day in unshown[-_SHOWN_A_TICK:]
    ]
