"""The one way to define a sensor that starts work: it starts what the `Agenda` calls due."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Generic, TypeVar

import dagster as dg

from solver_dagster.core import clock
from solver_dagster.core.config.settings import Settings
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import BadInput, ConfigError, Unavailable
from solver_dagster.core.ledger import Ledger
from solver_dagster.core.work.agenda import Agenda, report_settings
from solver_dagster.core.work.item import WorkItem
from solver_dagster.core.work.outlook import DUE, PAUSED
from solver_dagster.core.work.pausing import Pauses
from solver_dagster.core.work.state import is_ahead
from solver_dagster.core.work.status import DEFERRED, Status
from solver_dagster.defs.names import Names
from solver_dagster.defs.ownership import SENSOR_TAG, Ours, workspace_tags
from solver_dagster.defs.runs import failing_the_step, why_stopped
from solver_dagster.defs.site import Site

MOST_RUNS_PER_TICK = 25
"""The daemon submits runs one by one. What is left over is still due at the next tick."""

IN_FLIGHT = [
    dg.DagsterRunStatus[name]
    for name in ("NOT_STARTED", "QUEUED", "STARTING", "STARTED", "CANCELING")
]
_CUT_SHORT = [dg.DagsterRunStatus.CANCELED, dg.DagsterRunStatus.FAILURE]
_OVERLAP = timedelta(minutes=1)  # A run's end is timed a moment before it can be read.
_MOST_ENDINGS = 1000

Item = TypeVar("Item", bound=WorkItem)


class Starter(Generic[Item]):
    """What a sensor has to know of one kind of work. Its docstring describes the sensor."""

    sensor: str
    job: str
    idle: str
    """What a tick says if nothing is due and nothing waits."""
    tag: str | None = None
    """Its value on a run says which piece of work the run is for, if there are several."""

    def survey(self, ours: Ours, agenda: Agenda) -> Sequence[Item]:
        raise NotImplementedError

    def request(self, names: Names, item: Item) -> dg.RunRequest:
        """No run key is needed, since the run checks that its work is due."""
        raise NotImplementedError

    def open(self, workspace: Workspace, tags: Mapping[str, str]) -> WorkItem | None:
        """The work of a run that has these tags."""
        raise NotImplementedError

    def runs(self, ours: Ours, **filters: object) -> Iterable[dg.RunRecord]:
        """The newest first."""
        return ours.records(dg.RunsFilter(job_name=ours.names.of(self.job), **filters))  # type: ignore[arg-type]

    def choose(self, ours: Ours, due: list[Item]) -> list[Item]:
        """What this tick starts of the due work, which comes with the longest overdue first."""
        return due[:MOST_RUNS_PER_TICK]

    def tick(
        self, context: dg.SensorEvaluationContext, ours: Ours, since: datetime | None
    ) -> list[dg.RunRequest] | str:
        """The runs to start, or why there are none. `since` is the time of the tick before."""
        in_flight = self.runs(ours, statuses=IN_FLIGHT)
        busy = {self._work_of(record.dagster_run.tags) for record in in_flight}
        self._record_endings(ours, since, set(busy))
        items = self.survey(ours, agenda := Agenda(Ledger.open(ours.workspace)))
        if not (due := agenda.due(items)):
            return self._why_none(agenda, items)
        free = [it for it in due if self._work_of(self.request(ours.names, it).tags) not in busy]
        chosen = self.choose(ours, free)
        return [
            self.request(ours.names, it) for it in chosen
        ] or "No new run can start until those under way have ended."

    def _why_none(self, agenda: Agenda, items: Sequence[Item]) -> str:
        if Pauses(agenda.ledger).holds():
            return "Everything is paused; `solver resume` or the job `resume` ends that."
        outlooks = {item.title: agenda.outlook(item) for item in items}
        for title, it in outlooks.items():
            if it.state == PAUSED and it.need and not it.need.notice:
                return f"The {title} is held back. {it.need.cause}"
        put_off = [
            (it.at, title, it.why)
            for title, it in outlooks.items()
            if it.at and it.state == DEFERRED
        ]
        for at, title, why in sorted(put_off)[:1]:
            return f"The {title} is waiting until {clock.stamp(at)} ({why})."
        return self.idle

    def _work_of(self, tags: Mapping[str, str]) -> str | None:
        return tags.get(self.tag) if self.tag else self.job

    def _record_endings(self, ours: Ours, since: datetime | None, seen: set[str | None]) -> None:
        """Tells the ledger of the runs that could not, such as those cancelled in the queue."""
        ended = self.runs(ours, statuses=_CUT_SHORT, updated_after=since)
        for record in islice(ended, _MOST_ENDINGS):
            if (name := self._work_of(tags := record.dagster_run.tags)) and name not in seen:
                seen.add(name)
                with suppress(BadInput):  # Its file is gone or broken.
                    if item := self.open(ours.workspace, tags):
                        _record_ending(ours.instance, item, record)


def due_sensor(
    site: Site, starter: Starter[Item], *, configured: bool = True, seconds: int | None = None
) -> dg.SensorDefinition:
    options = site.sensor_options(starter.sensor, configured=configured)
    options["minimum_interval_seconds"] = seconds or options["minimum_interval_seconds"]

    @dg.sensor(description=starter.__doc__, job_name=site.names.of(starter.job), **options)
    def sensor(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        now = clock.now()
        with failing_the_step():
            ours, fault = begin_tick(site, context, starter.sensor)
            if fault:
                raise fault
            found = starter.tick(context, ours, last_tick(context, now))
        if isinstance(found, str):
            return dg.SensorResult(skip_reason=found, cursor=now.isoformat())
        requests = [marked(request, ours.workspace) for request in found]
        return dg.SensorResult(requests, cursor=now.isoformat())

    return sensor


def last_tick(context: dg.SensorEvaluationContext, now: datetime) -> datetime | None:
    """From when to look for runs that have ended, for a sensor whose cursor is its last time."""
    try:
        last = datetime.fromisoformat(context.cursor or "")
    except ValueError:  # Its first tick, or its first with a cursor of this kind.
        return None
    return None if is_ahead(last, now) else last - _OVERLAP


def begin_tick(
    site: Site, context: dg.SensorEvaluationContext, sensor: str
) -> tuple[Ours, ConfigError | None]:
    """Tells the ledger what only a tick knows: whether the settings load, and what is switched off.

    If the settings do not load, the workspace has the last ones that did, to say so with.
    """
    workspace, fault = site.workspace, None
    try:
        if workspace.exists:
            workspace = Workspace.open_or_last_valid(workspace.root)
        # A solver.toml that has gone missing must not pass for the default settings.
        is_default = site.workspace.settings == Settings()
        workspace = (Workspace.at if is_default else Workspace.open)(workspace.root)
    except ConfigError as error:
        fault = error
    ours = Ours(context.instance, workspace, site.names.seen_from(context))
    report_settings(ledger := Ledger.open(workspace), fault)
    Pauses(ledger).note_switched_off(_switched_off(ours, context) - {sensor})
    return ours, fault


def marked(request: dg.RunRequest, workspace: Workspace) -> dg.RunRequest:
    """Add the workspace's mark, which the daemon of a stock Dagster would not add."""
    return request.with_replaced_attrs(tags={**request.tags, **workspace_tags(workspace)})


def _switched_off(ours: Ours, context: dg.SensorEvaluationContext) -> set[str]:
    """Our sensors and schedules that a person has stopped, or that were loaded as stopped."""
    is_on = {}
    if repository := context.repository_def:
        loaded: list[dg.SensorDefinition | dg.ScheduleDefinition]
        loaded = [*repository.sensor_defs, *repository.schedule_defs]
        is_on = {it.name: it.default_status.name == "RUNNING" for it in loaded}
    for state in ours.instance.all_instigator_state() if ours.instance.schedule_storage else ():
        is_ours = state.origin.location_name == ours.names.location
        if is_ours and state.status.name in ("RUNNING", "STOPPED"):
            is_on[state.name] = state.status.name == "RUNNING"
    prefix, off = ours.names.of(""), (name for name, on in is_on.items() if not on)
    return {name.removeprefix(prefix) for name in off if name.startswith(prefix)}


def _record_ending(instance: dg.DagsterInstance, item: WorkItem, record: dg.RunRecord) -> None:
    run, work, ended = record.dagster_run, item.work, record.end_time
    launched_at, status = record.create_timestamp.replace(tzinfo=UTC), Status.of(work)
    if status is Status.INTERRUPTED and ended and why_stopped(instance, run.run_id) == "cancel":
        # Where each step has its own process, no step sees a cancel that comes between two.
        item.close_unrecorded("cancel", datetime.fromtimestamp(ended, UTC))
        return
    if work and work.updated_at >= launched_at and status is not Status.OPEN:
        return
    why = why_stopped(instance, run.run_id, by_itself=SENSOR_TAG in run.tags)
    is_under_way = status is Status.OPEN or item.outlook(work, clock.now()).state == DUE
    if why == "cancel" and (is_under_way or status is not Status.ENDED):
        item.close_unrecorded(why, launched_at)
    elif why == "crash" and is_under_way:
        item.close_unrecorded(_refusal(instance, run) or why, launched_at)


def _refusal(instance: dg.DagsterInstance, run: dg.DagsterRun) -> Unavailable | None:
    """The error of a run that failed with a reason, such as an unread ticket, not by a crash."""
    for entry in instance.all_logs(run.run_id, of_type=dg.DagsterEventType.STEP_FAILURE):
        failure = entry.get_dagster_event().step_failure_data.user_failure_data
        if failure and "reason" in failure.metadata:
            return Unavailable(
                failure.description or "", reason=str(failure.metadata["reason"].value)
            )
    return None
