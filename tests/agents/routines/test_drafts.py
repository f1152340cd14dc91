"""A question keeps its changes as a draft, which the run after the answer goes on from."""

import subprocess
from datetime import timedelta

import pytest
import time_machine

from solver_dagster.agents.changes import working_copy
from solver_dagster.agents.duties.questions import DUTIES
from solver_dagster.core import clock
from solver_dagster.core.errors import BadKey
from solver_dagster.core.work import inbox
from tests.agents.changes.trees import contents, make
from tests.agents.routines.office import perform, shell, write
from tests.servers.gemini import BAD_KEY, call

ASK = call("escalate", question="Is it ours?")


def answer(office):
    [question] = (item for item in office.ledger.inbox.waiting() if item.takes_answer)
    inbox.answer(office.ledger, question.id, "Yes.", DUTIES)


def states(office):
    runs = office.json("duty", "show", "reconcile")
    return [run["changes"] and run["changes"]["state"] for run in runs]


def test_what_failed_its_check_does_not_reach_the_folder_with_a_question(office):
    before = contents(make(office.finance, {"total": "300"}))
    office.duty(may_change="*", checks=["grep -x 300 total"])
    office.server.script(write("999", "total"), "Done.", ASK)
    result = office.solver("duty", "run", "reconcile")
    assert (result.status, contents(office.finance)) == (0, before)
    assert "wait as a draft" in result.stderr
    assert states(office) == ["draft"]

    answer(office)
    run = perform(office)
    assert (run.ending, contents(office.finance)) == ("criteria_not_met", before)


@pytest.mark.parametrize("overlay", [False, True])
def test_a_draft_lasts_through_questions_and_failures_until_it_passes(office, monkeypatch, overlay):
    monkeypatch.setattr(working_copy, "COPIED_FILES", 0 if overlay else 500)
    make(office.finance, {"in/a": "1"})
    office.duty(produces=["out/a"], may_change=["b", "in/"], checks=["test -f b"])
    perform(office, shell("mv in out"), ASK), answer(office)
    perform(office, write("2", "b"), ASK), answer(office)
    with pytest.raises(BadKey):
        perform(office, shell("rm -r out"), BAD_KEY)
    assert states(office) == ["not_applied", "draft", "not_applied"]

    run = perform(office)
    assert "finish.\n- created b\n- deleted in/a\n- created out/a" in office.server.asked[-1].text
    assert "Run 4" not in office.server.asked[-1].text
    assert (run.verified, set(contents(office.finance))) == (True, {"b", "out", "out/a"})
    perform(office)
    assert "Your draft" not in office.server.asked[-1].text


@pytest.mark.parametrize(
    ("meanwhile", "fits"),
    [
        ("echo 42 > counter", False),
        ("echo theirs > invoice", False),
        ("mv archive away", False),
        ("echo theirs > in/b", False),
        ("echo theirs > archive/b", True),
    ],
)
def test_a_draft_goes_on_whole_or_not_at_all(office, meanwhile, fits):
    make(office.finance, {"counter": "41\n", "in/a": "1", "archive/old": "0"})
    office.duty(may_change="*", checks=["true"])
    command = "echo 42 | tee counter invoice; mv in/a archive; rmdir in"
    perform(office, shell(command), ASK), answer(office)
    subprocess.run(meanwhile, shell=True, cwd=office.finance, check=True)

    run = perform(office)
    assert run.changed == ["archive/a", "counter", "in/a", "invoice"] * fits
    assert ("-41\n+42" in office.server.asked[-1].text) == bool(run.remarks) != fits


@pytest.mark.parametrize("step", [call("discard_changes"), call("give_up", reason="It is not.")])
def test_a_draft_can_be_dropped(office, step):
    before = contents(make(office.finance, {"a": "0"}))
    office.duty(may_change="*", checks=["true"])
    perform(office, shell("rm a; echo 1 > b"), ASK), answer(office)
    perform(office, step), perform(office)
    assert contents(office.finance) == before


def test_a_draft_outlasts_the_limits_on_old_runs(office):
    office.duty(may_change="*", checks=["true"])
    office.configure(duties={"kept_runs": 1, "keep_changes": "1h"})
    perform(office, write("1", "a"), ASK)
    with time_machine.travel(clock.now() + timedelta(hours=5)):
        answer(office)
        assert perform(office).changed == ["a"]


def test_a_duty_with_no_criteria_applies_its_changes_with_the_question(office):
    office.duty()
    assert perform(office, write("1", "a"), ASK).changed == ["a"]
