"""A `dagster.yaml` that names storage with a stranger's jobs in it, and another workspace's."""

import json
import shutil
from datetime import timedelta
from pathlib import Path

import dagster as dg
import pytest
import time_machine
import yaml
from dagster._core.execution.backfill import BulkActionStatus, PartitionBackfill
from dagster._core.storage.tags import GRPC_INFO_TAG

from solver_dagster.core import clock
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger.leases import Process
from solver_dagster.defs.days.resources import PUBLISHED
from solver_dagster.defs.names import LOCATION
from solver_dagster.defs.orphans import fail_orphans
from solver_dagster.defs.ownership import PROCESS_TAG, WORKSPACE_TAG, Ours, home, workspace_tags
from solver_dagster.defs.pages.definitions import write_pages
from solver_dagster.defs.pipeline import build_definitions
from solver_dagster.host.colours import show_removed_days
from solver_dagster.host.guest import DaemonContext
from solver_dagster.host.instance import open_instance, origin_of, our_instigators
from tests.agents.routines.office import Office
from tests.daemon import solver_up, wait_until
from tests.host.history import (
    CHECK,
    add_schedule,
    add_tick,
    fail_day,
    harvest,
    location,
    prune_after_daily_use,
    reap,
)
from tests.world import days_ago

pytestmark = pytest.mark.timeout(600)

STATUS = dg.DagsterRunStatus
DAY = "dagster/partition"
DEAD = {PROCESS_TAG: json.dumps(Process.current()._replace(process_start=-99))}


@pytest.fixture
def neighbour(world, empty_state, tmp_path):
    """Another workspace with the same two files."""
    shutil.copytree(empty_state / "dagster", tmp_path / "shared")
    settings = {
        "storage": {"sqlite": {"base_dir": str(tmp_path / "shared")}},
        "run_queue": {"dequeue_interval_seconds": 1},
        "run_monitoring": {"enabled": True, "poll_interval_seconds": 1, "max_runtime_seconds": 600},
        "telemetry": {"enabled": False},
    }
    (world.root / "dagster.yaml").write_text(yaml.safe_dump(settings))
    world.configure(schedule={"start": days_ago(1), "cron": "0 0 * * *"})
    return Workspace.open(shutil.copytree(world.root, tmp_path / "neighbour"))


@pytest.fixture
def instance(world, neighbour):
    with open_instance(world.workspace) as instance:
        yield instance


@pytest.fixture
def neighbours(neighbour):
    with open_instance(neighbour) as instance:
        yield instance


@pytest.fixture
def strangers(world, instance):
    """The same storage as any Dagster opens it."""
    with dg.DagsterInstance.from_config(str(home(world.workspace))) as plain:
        yield plain


def add_run(instance, job, repository, status, tags):
    origin = repository.get_job_origin(job)
    run = dg.DagsterRun(job, remote_job_origin=origin, status=status, tags=tags)
    return instance.add_run(run).run_id


def add_runs_of_others(instance, neighbour, job, status, tags):
    """A stranger's; the neighbour's; and two of the neighbour's from before runs had a mark."""
    its_up = origin_of(neighbour)
    return [
        add_run(instance, job, location("sales"), status, tags),
        add_run(instance, job, its_up, status, tags | workspace_tags(neighbour)),
        add_run(instance, job, its_up, status, tags),
        add_run(instance, job, location(LOCATION), status, tags),
    ]


def requests_of(sensor, instance, workspace):
    definitions = build_definitions(workspace)
    options = {"definitions": definitions, "resources": definitions.resources}
    with dg.build_sensor_context(instance=instance, **options) as context:
        return definitions.resolve_sensor_def(sensor).evaluate_tick(context).run_requests


def test_only_our_history_is_pruned(world, neighbour, instance, neighbours, strangers):
    ours, theirs = Ours(instance, world.workspace), Ours(neighbours, neighbour)
    our_run, our_origin = reap(instance, "north", 1), origin_of(world.workspace)
    add_run(instance, "daily", our_origin, STATUS.SUCCESS, {})  # From before runs had a mark.
    runs = [reap(strangers, "north", 2), reap(neighbours, "north", 3)]
    runs += add_runs_of_others(instance, neighbour, "daily", STATUS.SUCCESS, DEAD)
    logs = {run: len(instance.all_logs(run)) for run in runs}
    reporters = [ours.report, theirs.report, strangers.report_runless_asset_event]
    for number, report in enumerate(reporters * 2):
        report(dg.AssetMaterialization("status", metadata={"n": number}))
    origins = [our_origin, origin_of(neighbour), location("sales")]
    sensors = [add_tick(instance, origin, "SKIPPED", minutes=1) for origin in origins]

    prune_after_daily_use(instance, world.workspace, clock.now() + timedelta(days=91))

    def values(asset, name):
        found = instance.fetch_materializations(asset, limit=9, ascending=True).records
        return [record.asset_materialization.metadata[name].value for record in found]

    assert {run: len(instance.all_logs(run)) for run in instance.get_run_ids()} == logs
    assert values(harvest.key, "sacks") == [2, 3]
    assert values(dg.AssetKey("status"), "n") == [1, 2, 4, 5]
    checks = instance.event_log_storage.get_asset_check_execution_history(CHECK.key, 9)
    assert {check.run_id for check in checks} == set(runs[:2])
    ticked = {tick.instigator_origin_id for it in sensors for tick in instance.get_ticks(*it)}
    assert ticked == {origin_id for origin_id, _ in sensors[1:]}
    outputs = Path(instance.storage_directory())
    assert [(outputs / run).exists() for run in (our_run, runs[0])] == [False, True]


@pytest.mark.parametrize("status", [STATUS.CANCELED, STATUS.STARTED])
def test_their_run_of_a_day_or_their_switch_does_not_hold_ours(world, neighbour, instance, status):
    day = str(days_ago(1))
    add_runs_of_others(instance, neighbour, "daily", status, {DAY: day, "dagster/sensor_name": "a"})
    add_schedule(instance, location("sales"), "daily_schedule", "STOPPED")
    [request] = requests_of("catch_up", instance, world.workspace)
    assert (request.partition_key, world.show(1)["reason"]) == (day, "waiting")

    add_run(instance, "daily", location("any"), status, dict(request.tags))
    assert day not in [
        it.partition_key for it in requests_of("catch_up", instance, world.workspace)
    ]


def test_their_pages_and_their_published_days_stay(world, neighbour, instance, neighbours):
    day = days_ago(1)
    Office(neighbour.root, world.gemini).duty("theirs")
    write_pages(Ours(neighbours, neighbour))
    Ours(neighbours, neighbour).report(
        dg.AssetMaterialization(dg.AssetKey(PUBLISHED), partition=str(day))
    )
    fail_day(world.ledger, day, "it is gone")
    show_removed_days(Ours(instance, world.workspace))
    write_pages(Ours(instance, world.workspace))
    assert instance.get_materialized_partitions(dg.AssetKey(PUBLISHED)) == {str(day)}
    assert (instance.get_dynamic_partitions("duties"), instance.get_runs()) == (["theirs"], [])
    assert write_pages(Ours(neighbours, neighbour)) == 0


def test_the_daemon_sees_only_the_backfills_that_were_launched_here(
    world, instance, neighbours, strangers
):
    requested = BulkActionStatus.REQUESTED
    for name, it in {"ours": instance, "neighbour's": neighbours, "stranger's": strangers}.items():
        assets = {"asset_selection": [dg.AssetKey(PUBLISHED)], "serialized_asset_backfill_data": ""}
        it.add_backfill(PartitionBackfill(name, requested, False, {}, 0.0, **assets))
    seen = DaemonContext(None, Ours(instance, world.workspace)).instance.get_backfills()
    assert [backfill.backfill_id for backfill in seen] == ["ours"]


def test_a_copy_is_another_workspace_and_a_lost_ledger_is_not(world, instance, tmp_path):
    run = add_run(instance, "duty", location(LOCATION), STATUS.STARTED, DEAD)
    instance.add_run_tags(run, workspace_tags(world.workspace))
    assert (
        fail_orphans(Ours(instance, Workspace.open(shutil.copytree(world.root, tmp_path / "b"))))
        == []
    )
    Path(world.ledger.name).unlink()
    assert [each.run_id for each in fail_orphans(Ours(instance, world.workspace))] == [run]


def test_storage_in_the_folder_moves_with_it_and_its_unmarked_runs_are_ours(office, tmp_path):
    with open_instance(office.workspace) as instance:
        marks = [{}, workspace_tags(office.workspace), {WORKSPACE_TAG: "solver-of-a-guest"}]
        runs = [
            add_run(instance, "duty", location(LOCATION), STATUS.STARTED, DEAD | m) for m in marks
        ]
    moved = Workspace.open(office.root.rename(tmp_path / "moved"))
    with open_instance(moved) as instance:
        assert {run.run_id for run in fail_orphans(Ours(instance, moved))} == set(runs[:2])


def test_solver_up_runs_our_work_and_leaves_theirs_alone(world, neighbour, instance, strangers):
    world.configure(schedule={"days": False})
    launched = DEAD | {GRPC_INFO_TAG: "{}"}
    runs = [
        *add_runs_of_others(instance, neighbour, "resume", STATUS.QUEUED, {}),
        *add_runs_of_others(instance, neighbour, "resume", STATUS.STARTED, launched),
    ]
    with time_machine.travel(clock.now() - timedelta(hours=1)):  # Beyond our limit for a run.
        runs.append(add_run(instance, "long", location("sales"), STATUS.STARTING, {}))
        instance.report_dagster_event(dg.DagsterEvent("PIPELINE_START", "long"), runs[-1])
    schedule = add_schedule(instance, location("sales"), "nightly", "DECLARED_IN_CODE")
    requested = BulkActionStatus.REQUESTED
    sales = location("sales").get_partition_set_origin("sales")
    backfill = PartitionBackfill("theirs", requested, False, {}, 0.0, partition_set_origin=sales)
    strangers.add_backfill(backfill._replace(partition_names=["north"]))
    before = [instance.get_run_by_id(run) for run in runs], instance.get_backfill("theirs")

    with solver_up(world.root, world.env) as daemon:
        launched_here = daemon.launch("resume")
        assert daemon.wait_for_run(launched_here) == "SUCCESS"
        wait_until(lambda: len(instance.get_daemon_heartbeats()) >= 5)
        assert set(runs) < {run["id"] for run in daemon.runs()}
    assert (
        [instance.get_run_by_id(run) for run in runs],
        instance.get_backfill("theirs"),
    ) == before
    assert schedule in instance.all_instigator_state()

    ours, run = Ours(instance, world.workspace), instance.get_run_by_id(launched_here)
    assert ours.has_run(run.with_tags({}))  # As it was stored before runs had a mark.

    def has_ticks():
        return any(instance.get_ticks("", state.selector_id) for state in our_instigators(instance))

    assert has_ticks()
    prune_after_daily_use(instance, world.workspace, clock.now() + timedelta(days=91))
    assert (has_ticks(), set(instance.get_run_ids())) == (False, set(runs))
