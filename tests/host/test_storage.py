"""The pooled storage has to leave what Dagster's own classes, in the UI's process, can use."""

import json
import os
import shutil
import sqlite3
import time
from contextlib import closing

import dagster as dg
import pytest
from dagster._core.remote_origin import (
    RegisteredCodeLocationOrigin,
    RemoteInstigatorOrigin,
    RemoteRepositoryOrigin,
)
from dagster._core.scheduler.instigation import (
    InstigatorState,
    InstigatorStatus,
    InstigatorType,
    SensorInstigatorData,
)
from dagster._daemon.sensor import get_elapsed

from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.errors import ConfigError
from solver_dagster.core.ledger.leases import Process
from solver_dagster.defs.names import LOCATION
from solver_dagster.defs.orphans import fail_orphans, process_tags
from solver_dagster.defs.ownership import PROCESS_TAG, Ours, databases, home
from solver_dagster.host.guest import DaemonContext
from solver_dagster.host.instance import open_instance, origin_of
from solver_dagster.host.watchdog import forget_the_future
from tests.host.history import add_tick
from tests.processes import eventually


@dg.asset
def harvest():
    return dg.MaterializeResult(metadata={"sacks": 3})


@pytest.fixture
def instances(tmp_path, empty_state):
    workspace = Workspace.at(tmp_path)
    shutil.copytree(empty_state, workspace.state, dirs_exist_ok=True)
    with (
        open_instance(workspace) as pooled,
        dg.DagsterInstance.from_config(str(home(workspace))) as plain,
    ):
        yield pooled, plain


def layout_of_shard(instance, run_id):
    with closing(sqlite3.connect(instance.event_log_storage.path_for_shard(run_id))) as shard:
        queries = ["SELECT sql FROM sqlite_master", "SELECT * FROM alembic_version"]
        return [set(shard.execute(query)) for query in (*queries, "PRAGMA journal_mode")]


def test_dagster_reads_the_same_runs_from_the_same_files(instances):
    pooled, plain = instances
    first, second, own = (
        dg.materialize([harvest], instance=instance).run_id for instance in (pooled, pooled, plain)
    )

    def kinds(instance, run_id):
        return [event.dagster_event_type for event in instance.all_logs(run_id)]

    assert kinds(plain, first) == kinds(plain, second) == kinds(pooled, own) == kinds(plain, own)
    assert [run.is_success for run in plain.get_runs()] == [True] * 3
    assert len(plain.fetch_materializations(harvest.key, limit=9).records) == 3
    assert layout_of_shard(plain, second) == layout_of_shard(plain, own)


def test_a_watcher_sees_an_event_while_the_connection_is_open(instances):
    pooled, plain = instances
    run = dg.materialize([harvest], instance=pooled).dagster_run
    seen = []
    plain.watch_event_logs(run.run_id, None, lambda event, _: seen.append(event.message))
    pooled.report_engine_event("Still here", run)
    assert eventually(lambda: "Still here" in seen)


@pytest.mark.parametrize("keep", [0, 100, 6000])
@pytest.mark.parametrize("which", range(3))
def test_a_truncated_database_is_set_aside_and_made_anew(used_home, tmp_path, caplog, which, keep):
    workspace = Workspace.at(tmp_path)
    path = databases(shutil.copytree(used_home, home(workspace)))[which]
    os.truncate(path, keep)
    with open_instance(workspace) as instance:
        assert instance.get_runs_count() == (path.name != "runs.db")
        assert instance.all_instigator_state() == []
        assert bool(instance.get_asset_keys()) == (path.name != "index.db")
    assert f"{path.name} was damaged" in caplog.text
    assert [aside.stat().st_size for aside in path.parent.glob("*.set-aside-*Z")] == [keep]


@pytest.fixture(scope="module")
def used_home(tmp_path_factory):
    workspace = Workspace.at(tmp_path_factory.mktemp("used"))
    with open_instance(workspace) as instance:
        dg.materialize([harvest], instance=instance)
        instance.schedule_storage.dispose()
    return home(workspace)


def test_a_sensor_that_ticked_in_the_future_is_due_again(instances, tmp_path):
    instance, _ = instances
    location = RegisteredCodeLocationOrigin(LOCATION)
    origin = RemoteInstigatorOrigin(RemoteRepositoryOrigin(location, "repository"), "due")
    ahead = time.time() + 365 * 86400
    data = SensorInstigatorData(ahead, cursor="kept", last_tick_start_timestamp=ahead)
    state = InstigatorState(origin, InstigatorType.SENSOR, InstigatorStatus.STOPPED, data)
    instance.add_instigator_state(state)
    forget_the_future(Ours(instance, Workspace.at(tmp_path)))
    [state] = instance.all_instigator_state()
    assert get_elapsed(state) >= 0
    assert (state.status, state.instigator_data.cursor) == (InstigatorStatus.STOPPED, "kept")


def test_the_daemon_does_not_go_on_from_a_tick_in_the_future(instances, tmp_path):
    ours = Ours(instances[0], Workspace.at(tmp_path))
    add_tick(ours.instance, origin_of(ours.workspace), "SUCCESS", days=-365)
    sensor = add_tick(ours.instance, origin_of(ours.workspace), "SKIPPED", minutes=1)
    [latest] = DaemonContext(None, ours).instance.get_ticks(*sensor, limit=1)
    assert latest.status.name == "SKIPPED"


def test_a_command_that_died_before_its_run_started_leaves_none_in_flight(instances, tmp_path):
    instance, _ = instances
    dead = json.dumps(Process.current()._replace(process_start=-99))
    for tags in ({PROCESS_TAG: dead}, process_tags()):
        instance.add_run(dg.DagsterRun("duty", tags=tags))
    [orphan] = fail_orphans(Ours(instance, Workspace.at(tmp_path)))
    assert orphan.tags[PROCESS_TAG] == dead


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ("storage: {sqlite: {base_dir: {env: NOT_SET}}}", "NOT_SET"),
        ("instance_class: {module: dagster, class: DagsterInstance}", "remove `instance_class`"),
    ],
)
def test_settings_that_cannot_be_used_are_named_without_a_stack_trace(tmp_path, settings, named):
    (tmp_path / "dagster.yaml").write_text(settings)
    with pytest.raises(ConfigError, match=named) as refusal:
        open_instance(Workspace.at(tmp_path))
    assert "site-packages" not in str(refusal.value)


def test_a_data_migration_that_has_not_run_is_reported(instances):
    ticks = instances[0].schedule_storage
    assert not ticks.has_built_index("a_later_migration")
