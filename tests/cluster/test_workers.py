"""`solver up` and two workers, on real PostgreSQL and Redis."""

from collections import Counter
from contextlib import ExitStack
from urllib.parse import quote

import pytest

from solver_dagster.days.records import Days
from tests.cluster.machines import worker_machine
from tests.daemon import REPOSITORY, solver_up, wait_until
from tests.servers import github, postgres, redis
from tests.servers.loopback import HANG
from tests.world import days_ago, lamps_id

pytestmark = pytest.mark.cluster

CELERY_TASK = "dagster-celery/task_id"


@pytest.fixture
def cluster(shared_world, tmp_path, monkeypatch):
    """All three start at once, on an empty database."""
    world, never = shared_world, days_ago(-100)
    with ExitStack() as stack:
        host = stack.enter_context(github.GitHubServer(world.remote))
        broker = stack.enter_context(redis.redis_server(tmp_path / "redis"))
        monkeypatch.setenv("SOLVER_REDIS_URL", broker)
        world.env["GITHUB_TOKEN"] = github.TOKEN
        world.configure(
            # No day is due by itself, so the sensor runs only those that were cut short.
            schedule={"cron": f"0 0 {never.day} {never.month} *", "sensor_seconds": 5},
            repository={"remote": host.git_url},
            github={"api_url": host.url},
            ledger={"lease_seconds": 15},
        )
        machines = [stack.enter_context(worker_machine(world, name)) for name in ("one", "two")]
        daemon = stack.enter_context(solver_up(world.root, world.env))
        wait_until(lambda: all(machine.is_ready() for machine in machines))
        yield world, daemon, machines


@pytest.mark.timeout(900)
def test_every_day_is_published_once_though_a_worker_dies(cluster, postgres, database, tmp_path):
    world, daemon, machines = cluster
    cancelled, *backfilled = days = [days_ago(count) for count in (5, 4, 3, 2, 1)]
    ledger = Days(world.ledger)

    # A day can be cancelled on its worker, and a job that is no day stays with the daemon.
    world.solutions.append(HANG)
    run = daemon.launch("daily", tags={"dagster/partition": str(cancelled)})
    wait_until(lambda: not world.solutions)
    daemon.graphql("mutation($id: String!) { terminateRun(runId: $id) { __typename } }", id=run)
    assert daemon.wait_for_run(run) == "CANCELED"
    item = world.ledger.inbox.add("test", "which", "Which one?", takes_answer=True)
    answer = {"ops": {"give_answer": {"config": {"id": item.id, "text": "This one."}}}}
    assert daemon.wait_for_run(daemon.launch("answer", config=answer)) == "SUCCESS"

    # One day of the backfill has paid for its exam when its machine goes down.
    world.solutions.append(HANG)
    asked_before = len(world.gemini.asked)
    _backfill(daemon, backfilled)
    wait_until(lambda: not world.solutions)
    stuck = next(a for a in world.gemini.asked[asked_before:] if "rust_source" in a.fields)
    [problem] = [lamps_id(n) for n in range(2, 6) if f"# Lamps {n}\n" in stuck.text]
    [lost] = [day for day in backfilled if ledger.get(day).problem == problem]
    [victim] = [machine for machine in machines if f"{lost}: the" in machine.log.read_text()]
    victim.cut_the_power()

    # The sensor takes up the day that was lost, and leaves the cancelled one to a person.
    wait_until(lambda: ledger.with_outcome("published") == set(backfilled), seconds=480)
    assert ledger.get(cancelled).reason == "cancelled"
    daemon.launch("daily", tags={"dagster/partition": str(cancelled)})
    wait_until(lambda: ledger.with_outcome("published") == set(days))
    wait_until(
        lambda: all(r["status"] in ("SUCCESS", "FAILURE", "CANCELED") for r in daemon.runs())
    )
    assert sorted(world.published()) == [lamps_id(number) for number in range(1, 6)]
    assert len({ledger.get(day).commit for day in days}) == len(days)
    assert ledger.get(lost).problem == problem
    assert Counter(world.requests) == {"exam": 5, "solution": 5 + 2}  # Two were never answered.
    assert not ledger.running()
    assert not world.ledger.backlog.claimed()

    endings = {}
    for run in daemon.runs():
        day = run["tags"].get("dagster/partition")
        assert (CELERY_TASK in run["tags"]) == (day is not None)
        endings.setdefault(day, []).append(run["status"])
    assert endings == {
        **{str(day): ["SUCCESS"] for day in backfilled},
        str(lost): ["FAILURE", "SUCCESS"],
        str(cancelled): ["CANCELED", "SUCCESS"],
        None: ["SUCCESS"],
    }
    [survivor] = [machine for machine in machines if machine is not victim]
    assert survivor.interrupt() == 0
    assert not (world.root / ".solver" / "ledger.db").exists()
    _check_no_secret_is_stored(world, postgres.client("pg_dump", database, check=True), tmp_path)


def _backfill(daemon, days):
    chosen = {
        "selector": {"repositorySelector": REPOSITORY, "partitionSetName": "daily_partition_set"},
        "partitionNames": [str(day) for day in days],
    }
    launched = daemon.graphql(
        """mutation($chosen: LaunchBackfillParams!) {
            launchPartitionBackfill(backfillParams: $chosen) { __typename } }""",
        chosen=chosen,
    )
    assert launched["launchPartitionBackfill"]["__typename"] == "LaunchBackfillSuccess"


def _check_no_secret_is_stored(world, dump, folder):
    """The folder holds every workspace, every log, and all that Redis was ever sent."""
    passwords = [postgres.PASSWORD, quote(postgres.PASSWORD, safe=""), redis.PASSWORD]
    stored = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    assert b"lamps-5" in dump.stdout
    assert any(b"execute_job" in content for content in stored.values())
    for secret in (*passwords, *world.env.values()):
        assert secret.encode() not in dump.stdout
        assert [path for path, content in stored.items() if secret.encode() in content] == []
