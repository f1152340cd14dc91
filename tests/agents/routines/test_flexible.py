"""Routines on a second provider, and waiting for its off-peak hours."""

from datetime import datetime, timedelta

import pytest

from solver_dagster.core import clock
from solver_dagster.core.errors import Unavailable, WorkFailed
from tests.agents.routines.office import run_duty, run_task
from tests.servers.chat import ChatServer
from tests.servers.scripted import call

MODEL = "deepseek-flash"


@pytest.fixture
def chat(office, monkeypatch):
    """A provider whose peak began an hour ago and ends in two."""
    start, end = (clock.now() + timedelta(hours=hours) for hours in (-1, 2))
    with ChatServer(models=[MODEL], responder=lambda _: "Done.") as server:
        monkeypatch.setenv("CHEAP_API_KEY", server.key)
        set_peak(office, server, f"{start:%H:%M}-{end:%H:%M}")
        yield server


def set_peak(office, server, window):
    provider = {"base_url": f"{server.url}/v1", "models": [MODEL], "off_peak": {"peak": [window]}}
    office.configure(providers={"cheap": provider})


def hours_until(stamp):
    return round((datetime.fromisoformat(stamp) - clock.now()) / timedelta(hours=1))


def test_a_duty_can_name_another_providers_model(office, chat):
    office.duty(model=MODEL)
    chat.script(call("note", key="a", value="1"))
    assert office.solver("duty", "run", "reconcile").status == 0
    assert (chat.asked[1].tool_results, office.server.requests) == (["Noted."], [])

    office.duty(model="unheard-of")
    result = office.solver("duty", "run", "reconcile")
    assert result.status == 2
    assert "no provider serves" in result.stderr


def test_a_flexible_duty_waits_and_says_until_when(office, chat):
    office.duty(model=MODEL, flexible="12h")
    assert office.solver("duty", "run", "reconcile").status == 3
    [listed] = office.json("duty", "list")
    assert (listed["state"], hours_until(listed["next_run"])) == ("deferred", 2)
    assert (
        f"duty reconcile until {listed['next_run'][:16].replace('T', ' ')} UTC"
        in office.solver("status").stdout
    )
    assert "off-peak hours of cheap" in office.solver("duty", "show", "reconcile").stdout
    assert (office.due_duties(hours=1), office.due_duties(hours=3)) == ([], ["reconcile"])
    assert chat.asked == []

    assert office.solver("duty", "run", "reconcile", "--now").status == 0
    assert office.ledger.work.waiting() == []


def test_a_flexible_manifest_waits_and_still_owes_its_time(office, chat):
    office.configure(automations={"enabled": True})
    path = office.manifest(model=MODEL, flexible={"deadline": "12h"}, rrule="FREQ=YEARLY")
    office.backdate(path, days=400)
    assert office.due_automations() == ["brief"]
    with pytest.raises(Unavailable, match="off-peak"):
        run_task(office.workspace, "brief", "if_due")
    assert hours_until(office.json("automation", "list")[0]["waiting_until"]) == 2
    assert (office.due_automations(hours=1), office.due_automations(hours=3)) == ([], ["brief"])
    assert office.json("automation", "journal", "brief") == []

    office.manifest(model=MODEL, rrule="FREQ=YEARLY")
    assert run_task(office.workspace, "brief", "if_due").text == "Done."


def test_a_flexible_manifest_that_is_run_by_hand_is_taken_up_or_says_that_it_is_not(office, chat):
    office.configure(automations={"enabled": True})
    keys = {"model": MODEL, "flexible": "12h", "rrule": "FREQ=YEARLY;UNTIL=20000101"}
    office.manifest("active", **keys)
    office.manifest("paused", status="PAUSED", **keys)
    active, paused = (
        office.solver("automation", "run", name, "--online") for name in ("active", "paused")
    )
    assert (active.status, paused.status) == (3, 3)
    assert ("--now" in active.stderr, "--now" in paused.stderr) == (False, True)
    assert (office.due_automations(hours=1), office.due_automations(hours=3)) == ([], ["active"])
    run_task(office.workspace, "active", "now")
    assert office.due_automations(hours=3) == []


def test_the_question_about_the_price_goes_when_the_task_is_paused(office, chat):
    office.configure(automations={"enabled": True})
    flexible = {"deadline": "30m", "at_deadline": "inbox"}
    office.backdate(office.manifest(model=MODEL, flexible=flexible), days=2)
    assert office.due_automations() == ["brief"]
    with pytest.raises(Unavailable, match="solver answer"):
        run_task(office.workspace, "brief", "if_due")
    office.solver("automation", "pause", "brief")
    assert office.json("inbox") == []


def test_with_no_cheap_hour_before_the_deadline_it_runs_or_asks(office, chat):
    office.duty("pays", model=MODEL, flexible="30m")
    office.duty("asks", model=MODEL, flexible={"deadline": "30m", "at_deadline": "inbox"})
    assert run_duty(office.workspace, "pays", "if_due").ending == "finished"
    for _ in range(2):
        assert office.solver("duty", "run", "asks").status == 3
    [item] = office.json("inbox")
    office.solver("answer", item["id"], "run")
    assert run_duty(office.workspace, "asks", "soon").ending == "finished"


def test_the_question_about_the_price_goes_when_the_duty_is_run_anyway(office, chat):
    office.duty(model=MODEL, flexible={"deadline": "30m", "at_deadline": "inbox"})
    with pytest.raises(Unavailable):
        run_duty(office.workspace, "reconcile", "if_due")
    run_duty(office.workspace, "reconcile", "now")
    assert office.json("inbox") == []


def test_a_deleted_duty_leaves_neither_its_wait_nor_its_question(office, chat):
    path = office.duty(model=MODEL, flexible={"deadline": "30m", "at_deadline": "inbox"})
    assert office.solver("duty", "run", "reconcile").status == 3
    assert len(office.json("inbox")) == 1
    path.unlink()
    assert ("reconcile" in office.solver("status").stdout, office.json("inbox")) == (False, [])


def test_declining_a_price_that_never_falls_uses_up_the_turn(office, chat):
    set_peak(office, chat, "00:00-24:00")
    office.duty(model=MODEL, flexible={"deadline": "30m", "at_deadline": "inbox"})
    with pytest.raises(Unavailable):
        run_duty(office.workspace, "reconcile", "if_due")
    office.solver("answer", office.json("inbox")[0]["id"], "no")
    with pytest.raises(WorkFailed):
        run_duty(office.workspace, "reconcile", "soon")
    assert office.endings("duty", "reconcile") == ["no_off_peak"]
    assert office.due_duties(hours=23) == []
