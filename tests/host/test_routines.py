"""One real `solver up` for everything that the sensors and the UI do."""

from datetime import timedelta

import pytest

from solver_dagster.core import clock
from tests.daemon import solver_up, wait_until
from tests.servers.gemini import call


def page(daemon):
    return daemon.metadata("waiting_on_you")


def respond(asked):
    if "scheduled task" in asked.system:
        return "The brief."
    if "Approved." in asked.text:
        return "Reconciled."
    return call("escalate", question="Is ![this](x.png) ours?")


@pytest.mark.timeout(900)
def test_routines_run_under_the_daemon(office):
    office.server.responder = respond
    office.configure(automations={"enabled": True, "failures_before_inbox": 1})
    until = f"{clock.now() - timedelta(minutes=1):%Y%m%dT%H%M%S}Z"
    missed = office.manifest("missed", rrule=f"FREQ=HOURLY;UNTIL={until}")
    office.backdate(missed, office.manifest("paused", status="PAUSED", rrule="FREQ=HOURLY"), days=3)
    office.manifest("never", rrule="FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30")
    office.manifest("broken").write_text("id = {{id}}")
    office.duty("held", bot="scout", directory="..")

    with solver_up(office.root, env=office.server.environment) as daemon:
        wait_until(lambda: office.json("automation", "journal", "missed"), pause=2)

        # These two are added while it runs.
        office.duty("relatório")
        soon = f"{clock.now() + timedelta(seconds=10):%Y%m%dT%H%M%S}Z"
        office.manifest("a-b", rrule=f"DTSTART:{soon}\nRRULE:FREQ=YEARLY", model="gpt-5.5")
        office.backdate(office.root / "automations/a-b/automation.toml", hours=1)

        wait_until(lambda: all(word in page(daemon) for word in ("ours?", "a-b")), pause=2)
        headings = [line for line in page(daemon).splitlines() if line.startswith("## ")]
        assert headings == ["## bookkeeper", "## scheduled tasks", "## scout"]
        assert "````text\nIs ![this](x.png) ours?\n````" in page(daemon)

        [question] = [item for item in office.json("inbox") if item["takes_answer"]]
        config = {"ops": {"give_answer": {"config": {"id": question["id"], "text": "Approved."}}}}
        assert daemon.wait_for_run(daemon.launch("answer", config=config)) == "SUCCESS"

        wait_until(
            lambda: office.endings("duty", "relatório") == ["escalated", "finished"], pause=2
        )
        wait_until(lambda: "ours?" not in page(daemon), pause=2)
        daemon.wait_for_run(daemon.runs()[-1]["id"])
        runs = [
            (run["tags"].get(f"solver/{run['jobName']}", ""), run["status"])
            for run in daemon.runs()
        ]

    assert sorted(runs) == [
        ("", "SUCCESS"),
        ("a-b", "FAILURE"),
        ("missed", "SUCCESS"),
        ("relatório", "SUCCESS"),
        ("relatório", "SUCCESS"),
    ]
    assert len(office.server.asked) == 3
    assert office.json("automation", "journal", "a-b")[0]["summary"] == "model_not_served"
