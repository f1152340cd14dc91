"""Pausing, correcting an answer, and hearing of a file that cannot run."""

import pytest

from tests.agents.routines.office import run_duty
from tests.servers.gemini import call
from tests.world import days_ago


def notices(office):
    return [item["question"] for item in office.json("inbox")]


def test_a_pause_stops_what_starts_by_itself_and_nothing_else(office):
    office.configure(automations={"enabled": True}, schedule={"start": days_ago(1)})
    office.duty(), office.duty("other"), office.backdate(office.manifest(), days=2)
    office.server.responder = lambda _: "Done."
    assert office.solver("duty", "pause", "other").status == office.solver("pause").status == 0
    assert (office.due_duties(), office.due_automations()) == ([], [])
    assert office.due_days() == []
    assert "Paused: everything, duty other" in office.solver("status").stdout
    assert run_duty(office.workspace, "other", "if_due") is None, "it may have been queued"
    assert run_duty(office.workspace, "other", "soon").ending == "finished"

    assert "Still paused: duty other" in office.solver("resume").stdout
    assert (office.due_duties(days=2), office.due_automations()) == (["reconcile"], ["brief"])
    assert office.due_days()[0] == days_ago(1)
    office.solver("duty", "resume", "other")
    assert sorted(office.due_duties(days=2)) == ["other", "reconcile"]
    assert office.solver("duty", "pause", "unheard-of").status == 2

    office.configure(schedule={"days": False})
    assert office.due_days() == []


def test_an_answer_can_be_corrected_until_a_run_has_used_it(office):
    office.duty()
    office.server.script(call("escalate", question="Which?"), "Done.")
    run_duty(office.workspace, "reconcile", "soon")
    assert [office.solver("answer", 1, text).status for text in ("#41", "#42", " ")] == [0, 0, 2]
    run_duty(office.workspace, "reconcile", "if_due")
    assert ("#41" in office.server.asked[-1].text, "#42" in office.server.asked[-1].text) == (
        False,
        True,
    )
    late = office.solver("answer", 1, "#43")
    assert (late.status, "that answer stands: #42" in late.stderr) == (2, True)


def renamed(path, name):
    return path.rename(path.with_name(name))


@pytest.mark.parametrize(
    ("write", "said"),
    [
        (lambda office: office.manifest(rrule="FREQ=DAYLY"), "DAYLY"),
        (lambda office: office.manifest(status="ACTIV"), "ACTIV"),
        (
            lambda office: office.manifest(rrule="FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30"),
            "never fires",
        ),
        (lambda office: renamed(office.manifest(), "automation.toml.txt"), "rename it"),
        (lambda office: renamed(office.manifest(), "brief.toml"), "rename it"),
        (lambda office: office.duty(escalate_wen="x"), "escalate_wen"),
        (lambda office: office.duty(every="1M"), "minutes or months"),
        (lambda office: office.duty(every="every 3 M"), "minutes or months"),
        (lambda office: renamed(office.duty(), "x.toml.txt"), "rename it"),
        (lambda office: renamed(office.duty(), "x.TOML.TXT"), "rename it"),
    ],
)
def test_a_file_that_cannot_run_is_in_the_inbox_until_it_is_gone(office, write, said):
    path = write(office)
    assert [said in notice for notice in notices(office)] == [True]
    path.unlink()
    assert notices(office) == []


def test_files_that_are_put_aside_on_purpose_are_no_news(office):
    renamed(office.duty(), "reconcile.toml.bak")
    (office.root / "duties" / "README.md").write_text("Ours.")
    office.manifest(status="PAUSED", rrule="FREQ=DAYLY")
    assert notices(office) == []
