"""The clock jumps a year ahead, work runs, and the clock is put back."""

from datetime import timedelta

import pytest
import time_machine

from solver_dagster.core import clock
from solver_dagster.core.ledger import WorkKey
from tests.daemon import solver_up, wait_until
from tests.faults.company import DUTY_ID, open_company
from tests.moved_clock import MovedClock
from tests.servers import gemini

YEAR = timedelta(days=365)


@pytest.fixture
def company(tmp_path):
    with open_company(tmp_path, duty_every="1h") as company:
        company.world.configure(schedule={"start": "2999-01-01"}, automations={"enabled": False})
        yield company


def test_the_daemon_runs_a_duty_at_its_next_turn(company, tmp_path):
    moved, start = MovedClock(tmp_path / "clock"), clock.now()
    moved.set(start + YEAR)
    with solver_up(company.world.root, company.world.env | moved.env) as daemon:
        wait_until(lambda: [run["status"] for run in daemon.runs()] == ["SUCCESS"], pause=2)
        moved.set(start + timedelta(hours=2))
        wait_until(lambda: company.done("duty") == 2, pause=2)
        assert "the clock was set back" in daemon.log.read_text()


def test_no_wait_or_spent_budget_lasts_the_year(company):
    world = company.world
    world.configure(model={"daily_requests": 20})
    with time_machine.travel(clock.now() + YEAR):
        world.gemini.always = dict.fromkeys(gemini.MODELS, gemini.PER_DAY)
        assert world.solver("duty", "run", DUTY_ID).status == 3
    world.gemini.always = {}
    [duty] = world.solver("duty", "list", "--json").lines
    assert duty["next_run"] <= clock.stamp(clock.now() + timedelta(hours=1))
    assert world.solver("duty", "run", DUTY_ID).status == 0


def test_no_lease_of_another_machine_lasts_the_year(company, monkeypatch):
    work, key = company.world.ledger.work, WorkKey("duty", DUTY_ID)
    with time_machine.travel(clock.now() + YEAR), monkeypatch.context() as elsewhere:
        elsewhere.setattr("socket.gethostname", lambda: "another-machine")
        (lease := work.lease(key)).__enter__()
    try:
        assert not work.is_leased(key)
    finally:
        lease.__exit__(None, None, None)
