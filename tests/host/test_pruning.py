from datetime import timedelta
from pathlib import Path

import dagster as dg
import pytest
import time_machine
from dagster._core.scheduler.instigation import InstigatorType

from solver_dagster.core import clock
from solver_dagster.defs.ownership import Ours
from solver_dagster.host.instance import open_instance, origin_of
from solver_dagster.host.pruning import prune
from solver_dagster.host.watchdog import forget_the_future
from tests.host.history import (
    CHECK,
    FIELDS,
    add_tick,
    harvest,
    prune_after_daily_use,
    prune_at,
    reap,
)

KEEP = timedelta(days=90)


def check_pruning(instance, workspace):
    ours = Ours(instance, workspace)
    for sacks in (0, 1, 2):
        reap(instance, "north", sacks)
    red = reap(instance, "south", 0)
    for pages in (1, 2):
        ours.report(dg.AssetMaterialization("page", metadata={"n": pages}))
    boundary = clock.now()
    recent = reap(instance, "east", 5)

    def sacks(fetch):
        events = (record.asset_event for record in fetch(harvest.key, limit=99).records)
        return sorted((event.partition, event.metadata["sacks"].value) for event in events)

    prune_after_daily_use(instance, workspace, boundary + KEEP)
    assert set(instance.get_run_ids()) == {red, recent}
    assert any("hail" in str(event) for event in instance.all_logs(red))

    prune_at(instance, workspace, clock.now() + KEEP)
    assert instance.get_run_ids() == [red]
    assert sacks(instance.fetch_materializations) == [("east", 5), ("north", 2)]
    assert sacks(instance.fetch_observations) == [("east", 5), ("north", 2), ("south", 0)]
    [page] = instance.fetch_materializations(dg.AssetKey("page"), limit=9).records
    assert page.asset_materialization.metadata["n"].value == 2
    status = instance.get_status_by_partition(harvest.key, FIELDS.get_partition_keys(), FIELDS)
    assert [each.name for each in status.values()] == ["MATERIALIZED", "FAILED", "MATERIALIZED"]
    checks = instance.event_log_storage.get_asset_check_execution_history(CHECK.key, 99)
    passed = [check.partition for check in checks if check.status.name == "SUCCEEDED"]
    assert passed == ["east", "north"]

    for status, minutes in [("SKIPPED", 5), ("SKIPPED", 70), ("SUCCESS", 80), ("SUCCESS", 45000)]:
        sensor = add_tick(instance, origin_of(workspace), status, minutes=minutes)
    prune_after_daily_use(instance, workspace, clock.now())
    assert [tick.status.name for tick in instance.get_ticks(*sensor)] == ["SKIPPED", "SUCCESS"]
    return red


def test_old_runs_go_and_partitions_keep_their_colour_and_their_latest_events(office):
    with open_instance(office.workspace) as instance:
        red = check_pruning(instance, office.workspace)
        shards = Path(instance.event_log_storage.path_for_shard(red)).parent
    assert {path.name for path in shards.glob("*-*.db")} == {f"{red}.db"}


@pytest.mark.parametrize("days", [400, -400])
def test_a_wrong_clock_deletes_no_history(office, days):
    workspace = office.workspace
    with open_instance(workspace) as instance:
        ours = Ours(instance, workspace)
        runs = {reap(instance, "north", sacks) for sacks in (1, 2)}
        sensor = add_tick(instance, origin_of(workspace), "SUCCESS", minutes=1)
        prune_after_daily_use(instance, workspace, clock.now())
        with time_machine.travel(clock.now() + timedelta(days=days)):
            forget_the_future(ours)
            prune(instance, workspace)
            prune(instance, workspace)
        prune(instance, workspace)
        assert set(instance.get_run_ids()) == runs
        assert len(instance.fetch_materializations(harvest.key, limit=9).records) == 2
        assert len(instance.get_ticks(*sensor)) == 1
        by_dagster = instance.get_tick_retention_settings(InstigatorType.SENSOR)
        assert set(by_dagster.values()) == {-1}
