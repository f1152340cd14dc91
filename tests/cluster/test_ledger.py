"""The ledger's promises on PostgreSQL, with rivals in processes of their own."""

import multiprocessing
import os
import signal
from contextlib import suppress
from datetime import date

import pytest

from solver_dagster.core.errors import Busy
from solver_dagster.core.ledger import WorkKey
from solver_dagster.core.ledger.requests import Meter
from solver_dagster.host.instance import open_instance
from tests.daemon import wait_until
from tests.host.test_pruning import check_pruning

pytestmark = pytest.mark.cluster

KEY = WorkKey("day", "2026-12-01")
RIVALS = 4
FORK = multiprocessing.get_context("fork")


def race(rival):
    """What each of several processes returns, all of them let go at the same moment."""
    start, results = FORK.Barrier(RIVALS), FORK.Queue()

    def run():
        start.wait(60)
        try:
            results.put(rival())
        except Exception as error:
            results.put(repr(error))

    processes = [FORK.Process(target=run, daemon=True) for _ in range(RIVALS)]
    for process in processes:
        process.start()
    returned = [results.get(timeout=300) for _ in processes]
    for process in processes:
        process.join(60)
    return returned


def test_first_starts_on_an_empty_database_do_not_collide(shared_world, caplog):
    def start():
        # Each in a folder of its own, where no file lock can help.
        workspace = shared_world.workspace
        root = workspace.root.with_name(f"machine-{os.getpid()}")
        root.mkdir()
        (root / "dagster.yaml").write_text((workspace.root / "dagster.yaml").read_text())
        with open_instance(type(workspace)(root, workspace.settings)) as instance:
            return instance.get_runs_count(), [record.message for record in caplog.records]

    assert race(start) == [(0, [])] * RIVALS


def test_no_update_inside_atomic_is_lost(shared_world):
    ledger = shared_world.ledger  # Its open connection must not pass to the forked rivals.
    ledger.records.put(KEY, "count", 0)

    def count():
        for _ in range(25):
            with ledger.atomic():
                ledger.records.put(KEY, "count", ledger.records.get(KEY, "count") + 1)

    assert race(count) == [None] * RIVALS
    assert ledger.records.get(KEY, "count") == 25 * RIVALS


def test_an_error_inside_atomic_leaves_nothing(shared_world):
    ledger = shared_world.ledger
    with suppress(KeyError), ledger.atomic():
        ledger.work.record(KEY, "published")
        raise KeyError
    assert ledger.work.get(KEY) is None


def test_the_request_budget_is_never_overdrawn(shared_world):
    requests, meter = shared_world.ledger.requests, Meter("gemini", "flash", date(2026, 12, 1))
    granted = race(lambda: sum(requests.take(meter, off_peak=False, limit=20) for _ in range(15)))
    assert sum(granted) == requests.read(meter).requests == 20
    assert [total.requests for total in requests.totals()] == [20]


def test_one_rival_gets_the_lease(shared_world):
    ledger, all_have_tried = shared_world.ledger, FORK.Barrier(RIVALS)

    def take():
        try:
            with ledger.work.lease(KEY):
                all_have_tried.wait(60)
                return "held"
        except Busy:
            all_have_tried.wait(60)
            return "busy"

    assert sorted(race(take)) == ["busy"] * (RIVALS - 1) + ["held"]
    assert not ledger.work.is_leased(KEY)


def test_a_holder_that_was_cut_off_cannot_overwrite_its_successor(shared_world):
    shared_world.configure(ledger={"lease_seconds": 5})
    ledger, held, thawed = shared_world.ledger, FORK.Event(), FORK.Event()

    def hold():
        with ledger.work.lease(KEY):
            held.set()
            os.kill(os.getpid(), signal.SIGSTOP)
            with suppress(Busy):
                ledger.work.record(KEY, "failed")
            thawed.set()

    frozen = FORK.Process(target=hold, daemon=True)
    frozen.start()
    try:
        assert held.wait(60)
        wait_until(lambda: not ledger.work.is_leased(KEY), seconds=60)
        with ledger.work.lease(KEY):
            ledger.work.record(KEY, "published")
        os.kill(frozen.pid, signal.SIGCONT)
        assert thawed.wait(60)
    finally:
        frozen.kill()
    assert ledger.work.get(KEY).outcome == "published"


def test_text_that_postgres_refuses_is_stored(shared_world):
    ledger = shared_world.ledger
    ledger.work.record(KEY, "failed", detail="a\0b\ud800", data={"got": ["\0", float("inf")]})
    stored = ledger.work.get(KEY)
    assert (stored.detail, stored.data) == ("a\ufffdb?", {"got": ["\0", float("inf")]})


def test_a_day_from_the_command_line_uses_the_shared_storage(shared_world):
    status, record = shared_world.run()
    assert (status, record["outcome"]) == (0, "published")
    with open_instance(shared_world.workspace) as instance:
        assert [run.tags["solver/commit"] for run in instance.get_runs()] == [record["commit"]]
    assert list(shared_world.root.rglob("*.db")) == []


def test_pruning_keeps_the_same_on_postgresql(shared_world):
    with open_instance(shared_world.workspace) as instance:
        check_pruning(instance, shared_world.workspace)
