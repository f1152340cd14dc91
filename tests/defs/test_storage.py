"""The pooled storage has to leave what Dagster's own classes, in the UI's process, can use."""

import sqlite3
from contextlib import closing

import dagster as dg
import pytest

from solver_dagster.config.workspace import Workspace
from solver_dagster.defs.instance import home, open_instance
from tests.processes import eventually


@dg.asset
def harvest():
    return dg.MaterializeResult(metadata={"sacks": 3})


@pytest.fixture
def instances(tmp_path):
    workspace = Workspace.at(tmp_path)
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
