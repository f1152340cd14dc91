"""Two workspaces from the wheel, in a project of somebody else's under stock Dagster."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import dagster as dg
import httpx
import psutil
import pytest
import yaml

from solver_dagster.defs.ownership import DAY_ASSETS
from tests.daemon import Daemon, free_port, wait_until
from tests.processes import STARTUP, run
from tests.world import days_ago, make_world

pytestmark = pytest.mark.timeout(900)

LOCATION = "finance team (eu)"
DAY = "dagster/partition"


@pytest.fixture(scope="module")
def worlds(tmp_path_factory):
    with ExitStack() as stack:
        north, south = (
            stack.enter_context(make_world(tmp_path_factory.mktemp(name)))
            for name in ("north", "south")
        )
        north.configure(schedule={"cron": "* * * * *", "sensor_seconds": 10})
        south.configure(schedule={"days": False, "sensor_seconds": 10})
        yield north, south


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    shutil.copytree(Path(__file__).with_name("host_project"), folder / "host_project")
    module = {"module_name": "host_project.definitions", "location_name": LOCATION}
    (folder / "workspace.yaml").write_text(yaml.dump({"load_from": [{"python_module": module}]}))
    (folder / "dagster.yaml").write_text("telemetry: {enabled: false}")
    return folder


@pytest.fixture(scope="module")
def daemon(worlds, home, site):
    """`dagster dev` starts the stock web server and the stock daemon."""
    (north, south), port, log = worlds, free_port(), home / "dagster.log"
    variables = north.env | {
        "NORTH": str(north.root),
        "SOUTH": str(south.root),
        "DAGSTER_HOME": str(home),
        "PYTHONPATH": os.pathsep.join([str(site), STARTUP["PYTHONPATH"]]),
    }
    command = [sys.executable, "-m", "dagster", "dev", "-h", "127.0.0.1", "-p", str(port)]
    with log.open("w") as file:
        process = subprocess.Popen(
            command, cwd=home, env=os.environ | variables, stdout=file, stderr=file
        )
    daemon = Daemon(f"http://127.0.0.1:{port}", process, log, LOCATION)

    def has_loaded():
        assert process.poll() is None
        query = """{ workspaceOrError { ... on Workspace { locationEntries {
            locationOrLoadError { __typename ... on PythonError { message } } } } } }"""
        with suppress(httpx.TransportError):
            [entry] = daemon.graphql(query)["workspaceOrError"]["locationEntries"]
            return entry["locationOrLoadError"]

    try:
        assert wait_until(has_loaded, pause=2) == {"__typename": "RepositoryLocation"}
        yield daemon
    finally:
        started = psutil.Process(process.pid).children(recursive=True)
        process.terminate()
        process.wait(timeout=120)
        for child in started:
            with suppress(psutil.NoSuchProcess):
                child.kill()
        print(log.read_text()[-5000:])


@pytest.fixture(scope="module")
def instance(daemon, home):
    """The host's instance, once its own day, a scheduled day and a backfill have all ended."""
    theirs = daemon.launch("daily", tags={DAY: str(days_ago(0))})
    daemon.backfill([f"south/{name}" for name in DAY_ASSETS], [days_ago(1), days_ago(0)])
    assert daemon.wait_for_run(theirs) == "SUCCESS"
    with dg.DagsterInstance.from_config(str(home)) as instance:

        def have_ended():
            runs = instance.get_runs()
            return len(runs) >= 4 and all(run.is_finished for run in runs)

        wait_until(have_ended, seconds=700, pause=2)
        yield instance


def has_step_processes(instance, run):
    return bool(instance.all_logs(run.run_id, of_type=dg.DagsterEventType.STEP_WORKER_STARTED))


def test_the_schedule_publishes_a_day_in_one_process(worlds, daemon, instance, site):
    [scheduled] = instance.get_runs(dg.RunsFilter(job_name="north__daily"))
    assert scheduled.tags["dagster/schedule_name"] == "north__daily_schedule"
    assert (scheduled.is_success, has_step_processes(instance, scheduled)) == (True, False)
    assert len(worlds[0].published()) == 1
    assert daemon.colours("north/published_commit") == {scheduled.tags[DAY]: "MATERIALIZED"}
    assert list(site.glob("solver_dagster/defs/__pycache__/component.*.pyc"))


def test_a_backfill_publishes_its_days_under_the_hosts_executor(worlds, instance):
    runs = [run for run in instance.get_runs() if "dagster/backfill" in run.tags]
    endings = [(run.is_success, run.tags["solver/outcome"]) for run in runs]
    assert endings == [(True, "published")] * 2
    assert all(has_step_processes(instance, run) for run in runs)
    assert len(set(worlds[1].published())) == 2
    assert sorted(worlds[1].requests) == ["exam", "exam", "solution", "solution"]
    green = instance.get_materialized_partitions(dg.AssetKey(["south", "published_commit"]))
    assert green == {run.tags[DAY] for run in runs}


def test_the_hosts_run_asset_and_executor_are_untouched(daemon, instance):
    wait_until(lambda: daemon.metadata("north/status") and daemon.metadata("south/status"))
    [theirs] = instance.get_runs(dg.RunsFilter(job_name="daily"))
    assert has_step_processes(instance, theirs)
    assert [tag for tag in theirs.tags if "solver" in tag] == []
    [only] = instance.fetch_materializations(dg.AssetKey("status"), limit=9).records
    assert only.asset_materialization.metadata["said"].value == "Monday in the office"
    assert {key.path[0] for key in instance.all_asset_keys()} == {"status", "north", "south"}


def test_the_pages_link_to_the_prefixed_names_in_the_hosts_location(daemon, instance):
    page = wait_until(lambda: "day_report" in (text := daemon.metadata("south/status")) and text)
    assert "(/locations/finance%20team%20%28eu%29/jobs/south__daily?" in page
    assert "(/assets/south/day_report?" in page


def test_each_ledger_is_backed_up(worlds, instance):
    for world in worlds:
        assert wait_until(lambda world=world: list(world.root.glob(".solver/backups/*.gz")))


def test_dg_finds_the_component(site, tmp_path):
    """`dg list components` lists what this function finds."""
    module = "dagster.components.core.package_entry"
    script = f"from {module} import *; print(*discover_entry_point_package_objects())"
    listed = run(sys.executable, "-c", script, cwd=tmp_path, PYTHONPATH=str(site))
    assert "namespace='solver_dagster', name='SolverComponent'" in listed
