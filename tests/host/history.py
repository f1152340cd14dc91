"""Runs, sensors and ticks to put into an instance, and letting time pass over them."""

from datetime import timedelta
from unittest import mock

import dagster as dg
from dagster._core.remote_origin import RegisteredCodeLocationOrigin, RemoteRepositoryOrigin
from dagster._core.scheduler.instigation import (
    InstigatorState,
    InstigatorStatus,
    InstigatorType,
    ScheduleInstigatorData,
    TickData,
    TickStatus,
)

from solver_dagster.core import clock
from solver_dagster.core.retention import ClockReadings
from solver_dagster.core.work.status import Conclusion
from solver_dagster.days.records import Days
from solver_dagster.host.pruning import prune

FIELDS = dg.StaticPartitionsDefinition(["north", "south", "east"])
CHECK = dg.AssetCheckSpec("dry", asset="harvest", partitions_def=FIELDS)


class Weather(dg.Config):
    sacks: int


@dg.asset(partitions_def=FIELDS, check_specs=[CHECK])
def harvest(context: dg.AssetExecutionContext, config: Weather):
    seen = {"sacks": config.sacks}
    context.log_event(
        dg.AssetObservation("harvest", partition=context.partition_key, metadata=seen)
    )
    if not config.sacks:
        raise dg.Failure("hail")
    return dg.MaterializeResult(metadata=seen, check_results=[dg.AssetCheckResult(passed=True)])


def reap(instance, field, sacks):
    config = {"ops": {"harvest": {"config": {"sacks": sacks}}}}
    options = {"partition_key": field, "run_config": config, "raise_on_error": False}
    return dg.materialize([harvest], instance=instance, **options).run_id


def fail_day(ledger, day, detail="too hard"):
    Days(ledger).item(day).finish(Conclusion("failed", "out_of_attempts", detail))


def location(name):
    return RemoteRepositoryOrigin(RegisteredCodeLocationOrigin(name), "__repository__")


def add_schedule(instance, repository, name, status):
    origin, data = repository.get_instigator_origin(name), ScheduleInstigatorData("0 0 * * *")
    state = InstigatorState(origin, InstigatorType.SCHEDULE, InstigatorStatus[status], data)
    return instance.add_instigator_state(state)


def add_tick(instance, repository, status, **ago):
    """Of the sensor `due`. Returns what `instance.get_ticks` takes."""
    origin = repository.get_instigator_origin("due")
    state = InstigatorState(origin, InstigatorType.SENSOR, InstigatorStatus.STOPPED)
    ids = origin.get_id(), state.selector_id
    if not instance.get_instigator_state(*ids):
        instance.add_instigator_state(state)
    then = (clock.now() - timedelta(**ago)).timestamp()
    facts = {"timestamp": then, "selector_id": ids[1], "run_ids": []}
    instance.create_tick(
        TickData(ids[0], "due", InstigatorType.SENSOR, TickStatus[status], **facts)
    )
    return ids


def prune_at(instance, workspace, moment):
    with mock.patch.object(clock, "now", lambda: moment):
        prune(instance, workspace)


def prune_after_daily_use(instance, workspace, until):
    """The workspace has read the clock each day of the hundred before."""
    for days in range(100, 0, -1):
        with mock.patch.object(clock, "now", return_value=until - timedelta(days=days)):
            ClockReadings.take(workspace.state)
    prune_at(instance, workspace, until)
