"""What starts a day without a person: the schedule, and the sensor that heals missed days."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime

import dagster as dg

from solver_dagster.core import clock
from solver_dagster.core.config.cron import portable
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.work.agenda import Agenda
from solver_dagster.core.work.status import Status
from solver_dagster.days.catch_up import SCHEDULE, SENSOR, ScheduledDay, survey_days
from solver_dagster.days.due import turn_on
from solver_dagster.days.endings import REMOVED
from solver_dagster.days.records import Days
from solver_dagster.defs.days import views
from solver_dagster.defs.days.resources import JOB, PUBLISHED, day_config
from solver_dagster.defs.names import Names
from solver_dagster.defs.ownership import PARTITION_TAG, SENSOR_TAG, WORKSPACE_TAG, Ours
from solver_dagster.defs.sensors import IN_FLIGHT, Starter, marked
from solver_dagster.defs.site import Site

SHOWN_A_TICK = 100
_BACKFILLS_READ = 10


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
        ours = Ours(context.instance, opened := site.resource.open(), names)
        day, schedule = context.scheduled_execution_time.date(), opened.settings.schedule
        item = ScheduledDay(opened, ledger := Ledger.open(opened), day)
        if day < schedule.start:
            return dg.SkipReason(f"The first day is {schedule.start}.")
        if turn_on(schedule, day) is None:
            return dg.SkipReason(f"`cron` under [schedule] does not include {day}.")
        if not item.is_due(clock.now()):
            record = Days(ledger).get(day)
            return dg.SkipReason(f"{day} is {record.outcome or record.reason or 'paused'}.")
        if any(run.tags[PARTITION_TAG] == str(day) for run in days_in_flight(ours)):
            return dg.SkipReason(f"{day} is already running.")
        return marked(CatchUp().request(names, item), opened)

    return daily_schedule


class CatchUp(Starter[ScheduledDay]):
    """Runs days that never ran or were deferred, oldest first, within the request budget."""

    sensor, job, tag, idle = SENSOR, JOB, PARTITION_TAG, "No day is waiting."

    def survey(self, ours: Ours, agenda: Agenda) -> Sequence[ScheduledDay]:
        return survey_days(ours.workspace, agenda)

    def request(self, names: Names, item: ScheduledDay) -> dg.RunRequest:
        day, config = str(item.date), day_config(if_due=True, names=names)
        return dg.RunRequest(partition_key=day, run_config=config, tags={PARTITION_TAG: day})

    def open(self, workspace: Workspace, tags: Mapping[str, str]) -> ScheduledDay | None:
        try:
            day = date.fromisoformat(tags[PARTITION_TAG])
        except ValueError:  # The API takes any partition.
            return None
        is_in_range = workspace.settings.schedule.start <= day <= clock.today()
        return ScheduledDay(workspace, Ledger.open(workspace), day) if is_in_range else None

    def runs(self, ours: Ours, **filters: object) -> Iterable[dg.RunRecord]:
        """Of any job, since a backfill's runs belong to another than `daily`."""
        return ours.records(dg.RunsFilter(**filters))  # type: ignore[arg-type]

    def choose(self, ours: Ours, due: list[ScheduledDay]) -> list[ScheduledDay]:
        """One day at a time, so that each is begun with what the last has left of the budget."""
        is_catching_up = any(SENSOR_TAG in run.tags for run in days_in_flight(ours))
        return [] if is_catching_up else sorted(due, key=lambda day: day.date)[:1]

    def tick(
        self, context: dg.SensorEvaluationContext, ours: Ours, since: datetime | None
    ) -> list[dg.RunRequest] | str:
        for day, cancelled_at in _days_of_cancelled_backfills(context, ours, since):
            item = self.open(ours.workspace, {PARTITION_TAG: day})
            if item and item.status not in (Status.ENDED, Status.CANCELLED, Status.OPEN):
                item.close_unrecorded("cancel", cancelled_at)
        found = super().tick(context, ours, since)
        removed = _match_green_days(ours, {run.tags[PARTITION_TAG] for run in days_in_flight(ours)})
        return (removed or found) if isinstance(found, str) else removed + found


def days_in_flight(ours: Ours) -> list[dg.DagsterRun]:
    runs = ours.runs(dg.RunsFilter(statuses=IN_FLIGHT))
    return [run for run in runs if PARTITION_TAG in run.tags]


def _days_of_cancelled_backfills(
    context: dg.SensorEvaluationContext, ours: Ours, since: datetime | None
) -> Iterator[tuple[str, datetime]]:
    """Those too whose run has ended in a wait, or was never launched. Each with the time."""
    for backfill in ours.instance.get_backfills(limit=_BACKFILLS_READ):
        ended = backfill.backfill_end_timestamp
        at = datetime.fromtimestamp(ended, UTC) if ended else clock.now()
        if backfill.status.name not in ("CANCELING", "CANCELED") or (since and at < since):
            continue
        if backfill.status.name == "CANCELED" and not ended:  # Its days may have run again since.
            at = datetime.fromtimestamp(backfill.backfill_timestamp, UTC)
        runs = ours.runs(dg.RunsFilter.for_backfill(backfill.backfill_id))
        days = {run.tags[PARTITION_TAG] for run in runs if PARTITION_TAG in run.tags}
        is_ours = ours.is_guest or backfill.tags.get(WORKSPACE_TAG, "").startswith(ours.marks)
        published = ours.names.asset(PUBLISHED)
        if is_ours and published in (backfill.asset_selection or ()):
            days |= set(backfill.partition_names or ())
            if context.repository_def and backfill.serialized_asset_backfill_data:
                data = backfill.get_asset_backfill_data(context.repository_def.asset_graph)
                days |= set(
                    data.target_subset.partitions_subsets_by_asset_key[
                        published
                    ].get_partition_keys()
                )
        yield from ((day, at) for day in sorted(days))


def _match_green_days(ours: Ours, busy: set[str]) -> list[dg.RunRequest]:
    """Turns the days green that a merge or another machine has published.

    Returns a run that turns red a day which the remote has lost. It fails at once, as such a day
    has no proof to publish. `solver up` takes the green back by itself, and needs no such run.
    """
    published, days = ours.names.asset(PUBLISHED), Days(Ledger.open(ours.workspace))
    green = ours.instance.get_materialized_partitions(published)
    done, start = (
        days.with_outcome("published") - days.running(),
        ours.workspace.settings.schedule.start,
    )
    unshown = sorted(day for day in done if str(day) not in green | busy and day >= start)
    for day in unshown[-SHOWN_A_TICK:]:
        delivery = views.delivery(days.get(day))
        ours.report(dg.AssetMaterialization(published, partition=str(day), metadata=delivery))
    failed = days.since(start, outcome="failed") if ours.is_guest else ()
    lost = (it.day for it in failed if it.reason == REMOVED and str(it.day) in green - busy)
    for day in lost:
        latest = ours.runs(dg.RunsFilter(tags={PARTITION_TAG: str(day)}), limit=1)
        if not any(run.is_failure for run in latest):
            config = day_config(names=ours.names)
            return [
                dg.RunRequest(None, config, asset_selection=[published], partition_key=str(day))
            ]
    return []
