"""What starts a day without a person: the schedule, and the sensor that heals missed days."""

import dagster as dg

from solver_dagster.core import clock
from solver_dagster.core.config.cron import portable
from solver_dagster.days.catch_up import next_day
from solver_dagster.days.day import Day
from solver_dagster.days.due import turn_on
from solver_dagster.days.services import Services
from solver_dagster.defs.days import views
from solver_dagster.defs.days.resources import JOB, PUBLISHED, day_config
from solver_dagster.defs.names import Names
from solver_dagster.defs.ownership import PARTITION_TAG, SENSOR_TAG, Ours
from solver_dagster.defs.sensors import (
    IN_FLIGHT,
    Due,
    due_sensor,
    marked,
    needs_a_run,
)
from solver_dagster.defs.site import Site

SCHEDULE = "daily_schedule"
SHOWN_A_TICK = 100


def build_schedule(site: Site) -> dg.ScheduleDefinition:
    workspace, names, status = site.workspace, site.names, dg.DefaultScheduleStatus

    @dg.schedule(
        name=names.of(SCHEDULE),
        job_name=names.of(JOB),
        cron_schedule=portable(workspace.settings.schedule.cron).line,
        execution_timezone="UTC",
        default_status=status.RUNNING if workspace.exists else status.STOPPED,
    )
    def daily_schedule(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Runs today, unless it is running or has ended."""
        ours = Ours(context.instance, site.resource.open(), names)
        services, day = Services(ours.workspace), context.scheduled_execution_time.date()
        item, record = Day(services, day), services.days.get(day)
        if day < services.settings.schedule.start:
            return dg.SkipReason(f"The first day is {services.settings.schedule.start}.")
        if turn_on(services.settings.schedule, day) is None:
            return dg.SkipReason(f"`cron` has no turn on {day}.")
        if not item.is_due(clock.now()):
            return dg.SkipReason(f"{day} is {record.outcome or record.reason or 'paused'}.")
        if not needs_a_run(ours, JOB, Due(item, request := _request(names, item))):
            return dg.SkipReason(f"{day} is already running, or was cancelled.")
        return marked(request, services.workspace)

    return daily_schedule


def build_catch_up(site: Site) -> dg.SensorDefinition:
    @due_sensor(site, JOB)
    def catch_up(ours: Ours) -> list[Due] | str:
        """Runs days that never ran or were deferred, oldest first, within the request budget."""
        services, in_flight = Services(ours.workspace), days_in_flight(ours)
        busy = {run.tags[PARTITION_TAG] for run in in_flight}
        _show_published_elsewhere(services, ours, busy)
        if is_switched_off(ours):
            return f"`{SCHEDULE}` is switched off, so no day starts by itself."
        if any(SENSOR_TAG in run.tags for run in in_flight):
            return "A day is being caught up."
        if isinstance(day := next_day(services, lambda day: str(day) in busy), str):
            return day
        return [Due(item := Day(services, day), _request(site.names, item))]

    return catch_up


def is_switched_off(ours: Ours) -> bool:
    """Whether a person has stopped the schedule in the UI."""
    states = ours.instance.all_instigator_state() if ours.instance.schedule_storage else ()
    stopped = (state for state in states if state.status.name == "STOPPED")
    schedule = ours.names.location, ours.names.of(SCHEDULE)
    return any((it.origin.location_name, it.name) == schedule for it in stopped)


def _request(names: Names, item: Day) -> dg.RunRequest:
    config = day_config(dry_run=item.state.dry_run, if_due=True, names=names)
    return dg.RunRequest(partition_key=str(item.date), run_config=config)


def days_in_flight(ours: Ours) -> list[dg.DagsterRun]:
    """Found by their tag, since a backfill's runs belong to another job than `daily`."""
    runs = ours.runs(dg.RunsFilter(statuses=IN_FLIGHT))
    return [run for run in runs if PARTITION_TAG in run.tags]


def _show_published_elsewhere(services: Services, ours: Ours, busy: set[str]) -> None:
    """Turn the days green that a merge or another machine has published."""
    published = ours.names.asset(PUBLISHED)
    shown = ours.instance.get_materialized_partitions(published) | busy
    days = services.days.with_outcome("published") - services.days.running()
    start = services.settings.schedule.start
    unshown = sorted(day for day in days if str(day) not in shown and day >= start)
    for day in unshown[-SHOWN_A_TICK:]:
        delivery = views.delivery(services.days.get(day))
        ours.report(dg.AssetMaterialization(published, partition=str(day), metadata=delivery))
