import subprocess
import sys
import threading
from datetime import timedelta

import pytest

from solver_dagster.core import clock
from solver_dagster.core.errors import Busy
from solver_dagster.core.ledger import WorkKey
from solver_dagster.core.ledger.leases import Leases
from solver_dagster.core.ledger.tables import leases
from tests.daemon import wait_until

KEY = WorkKey("day", "2026-12-01")
HOLDER = """
import sys, time
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.core.ledger import Ledger, WorkKey
with Ledger.open(Workspace.at(sys.argv[1])).work.lease(WorkKey("day", "2026-12-01")):
    print("held", flush=True)
    time.sleep(120)
"""


def change_lease(ledger, **values):
    ledger._database.write(leases.update().values(**values))


def test_a_live_process_keeps_its_lease_and_a_dead_one_loses_it(ledger, tmp_path):
    with subprocess.Popen(
        [sys.executable, "-c", HOLDER, tmp_path], stdout=subprocess.PIPE
    ) as holder:
        holder.stdout.readline()
        with pytest.raises(Busy, match=f"process {holder.pid}"), ledger.work.lease(KEY):
            pass
        holder.kill()
    with ledger.work.lease(KEY):
        assert ledger.work.leased("day") == {KEY.key}
    assert not ledger.work.is_leased(KEY)


def test_a_lease_on_another_host_lasts_until_it_expires(ledger):
    with ledger.work.lease(KEY):
        change_lease(ledger, host="elsewhere", pid=2**30)
        assert ledger.work.is_leased(KEY)
        change_lease(ledger, expires_at=clock.now())
        assert not ledger.work.is_leased(KEY)


def test_a_reused_pid_holds_nothing(ledger):
    with ledger.work.lease(KEY):
        change_lease(ledger, process_start=-100)
        assert not ledger.work.is_leased(KEY)


def test_a_lease_is_renewed_while_its_work_goes_on(ledger):
    def expiry():
        return ledger._database.row(leases.select())["expires_at"]

    with Leases(ledger._database, timedelta(seconds=0.4)).hold(KEY):
        first = expiry()
        assert wait_until(lambda: expiry() > first, seconds=60, pause=0.05)


def test_a_process_that_lost_its_lease_cannot_record(ledger):
    with ledger.work.lease(KEY):
        change_lease(ledger, token="its successor's")
        with pytest.raises(Busy, match="taken over"):
            ledger.work.record(KEY, "failed")
    assert ledger.work.get(KEY) is None


def test_waiters_take_turns(ledger):
    inside, most = [], []

    def work():
        with ledger.work.lease(KEY, wait_seconds=120):
            inside.append(1)
            ledger.records.put(KEY, "count", (ledger.records.get(KEY, "count") or 0) + 1)
            most.append(len(inside))
            inside.pop()

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (ledger.records.get(KEY, "count"), max(most)) == (4, 1)
