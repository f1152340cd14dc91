"""One real `solver up` for duties, scheduled tasks, and the switches of schedules and sensors."""

import shutil
from datetime import timedelta

import pytest

from solver_dagster.core import clock
from solver_dagster.defs.ownership import Ours, home
from solver_dagster.host.instance import open_instance, origin_of, our_instigators
from solver_dagster.host.watchdog import remember_switches, restore_switches
from tests.daemon import REPOSITORY, solver_up, wait_until
from tests.host.history import add_schedule
from tests.servers.gemini import call

STATES = """query($r: RepositorySelector!) { repositoryOrError(repositorySelector: $r) {
    ... on Repository { schedules { state: scheduleState { id name status } }
        sensors { state: sensorState { id name status } } } } }"""
STOP = "mutation($id: String) { stopSensor(id: $id) { __typename } }"
START = "mutation($s: ScheduleSelector!) { startSchedule(scheduleSelector: $s) { __typename } }"


def switches(daemon, field):
    found = daemon.graphql(STATES, r=REPOSITORY)["repositoryOrError"]
    return {it["state"]["name"]: it["state"][field] for kind in found.values() for it in kind}


def page(daemon):
    return daemon.metadata("waiting_on_you")


def respond(asked):
    if "scheduled task" in asked.system:
        return "The brief."
    if "Approved." in asked.text:
        return "Reconciled."
    return call("escalate", question="Is ![this](x.png) ours?")


@pytest.fixture
def office(office):
    """A person switched the schedule off, and then Dagster's storage was lost."""
    with open_instance(office.workspace) as instance:
        add_schedule(instance, origin_of(office.workspace), "daily_schedule", "STOPPED")
        remember_switches(Ours(instance, office.workspace), office.ledger)
    shutil.rmtree(home(office.workspace))
    return office


@pytest.mark.timeout(900)
def test_routines_run_and_switches_outlast_dagsters_storage(office):
    office.server.responder = respond
    office.configure(automations={"enabled": True, "failures_before_inbox": 1})
    until = f"{clock.now() - timedelta(minutes=1):%Y%m%dT%H%M%S}Z"
    missed = office.manifest("missed", rrule=f"FREQ=HOURLY;UNTIL={until}")
    office.backdate(missed, office.manifest("paused", status="PAUSED", rrule="FREQ=HOURLY"), days=3)
    office.manifest("never", rrule="FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30")
    office.manifest("broken").write_text("id = {{id}}")
    office.duty("held", bot="scout", directory="..")

    with solver_up(office.root, env=office.server.environment) as daemon:
        assert switches(daemon, "status")["daily_schedule"] == "STOPPED"
        daemon.graphql(START, s=REPOSITORY | {"scheduleName": "daily_schedule"})
        assert switches(daemon, "status")["daily_schedule"] == "RUNNING"
        wait_until(lambda: office.json("automation", "journal", "missed"), pause=1)

        # These two are added while it runs.
        office.duty("relatório")
        office.manifest("a-b", model="gpt-5.5")

        wait_until(lambda: all(word in page(daemon) for word in ("ours?", "a-b")), pause=1)
        headings = [line for line in page(daemon).splitlines() if line.startswith("## ")]
        assert headings == ["## bookkeeper", "## scheduled tasks", "## scout"]
        assert "````text\nIs ![this](x.png) ours?\n````" in page(daemon)

        [question] = [item for item in office.json("inbox") if item["takes_answer"]]
        config = {"ops": {"give_answer": {"config": {"id": question["id"], "text": "Approved."}}}}
        assert daemon.wait_for_run(daemon.launch("answer", config=config)) == "SUCCESS"

        wait_until(
            lambda: office.endings("duty", "relatório") == ["escalated", "finished"], pause=1
        )
        wait_until(lambda: "ours?" not in page(daemon), pause=1)
        daemon.wait_for_run(daemon.runs()[-1]["id"])
        runs = [
            (run["tags"].get(f"solver/{run['jobName']}", ""), run["status"])
            for run in daemon.runs()
        ]
        daemon.graphql(STOP, id=switches(daemon, "id")["duties_due"])

    assert sorted(runs) == [
        ("", "SUCCESS"),
        ("missed", "SUCCESS"),
        ("relatório", "SUCCESS"),
        ("relatório", "SUCCESS"),
    ]
    assert len(office.server.asked) == 3

    shutil.rmtree(home(office.workspace))
    with open_instance(office.workspace) as instance:
        restore_switches(Ours(instance, office.workspace), office.ledger)
        [state] = our_instigators(instance)
    assert (state.name, state.status.name) == ("duties_due", "STOPPED")
