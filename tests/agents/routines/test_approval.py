"""What a person does before a duty's changes count: checking, a dry run, and approval."""

from pathlib import Path

import pytest

from solver_dagster.cli.context import launcher
from tests.agents.changes.trees import contents, make
from tests.agents.routines.office import perform, shell, write
from tests.servers.gemini import call

IS_FIVE = "grep -qx 5 total.txt"


@pytest.fixture
def before(office):
    """The folder, while a checked change to it waits for approval."""
    found = contents(make(office.finance, {"amounts.txt": "2\n3\n", "total.txt": "0\n"}))
    office.duty(produces="total.txt", checks=[IS_FIVE, "test ! -e stop"], approve=True)
    perform(office, write("5\n", "total.txt"), "The total is 5.")
    return found


def test_checked_changes_wait_in_the_inbox_until_they_are_approved(office, before):
    [item] = office.json("inbox")
    assert "total.txt was written; 2 checks passed" in item["question"]
    assert "-0\n+5" in item["question"]
    assert (contents(office.finance), office.due_duties(days=400)) == (before, [])
    assert office.json("duty", "list")[0]["state"] == "waiting"
    assert office.json("duty", "run", "reconcile")[0]["ending"] == "waiting"
    assert office.solver("answer", item["id"], "yes").status == 2

    make(office.finance, {"notes.txt": "A new file, which no check minds."})
    [done] = office.json("duty", "approve", "reconcile")
    assert (done["ending"], done["verified"], done["changed"]) == ("finished", True, ["total.txt"])
    assert ((office.finance / "total.txt").read_text(), office.json("inbox")) == ("5\n", [])
    assert (office.due_duties(), office.due_duties(hours=25)) == ([], ["reconcile"])
    assert len(office.server.asked) == 2
    assert office.solver("duty", "approve", "reconcile").status == 2
    assert office.solver("duty", "undo", "reconcile").status == 0
    assert contents(office.finance)["total.txt"] == before["total.txt"]


@pytest.mark.parametrize("path", ["amounts.txt", "total.txt", "stop", "the kept total.txt"])
def test_approval_says_what_has_changed_since_and_applies_nothing(office, before, path):
    kept_in = Path(office.json("duty", "show", "reconcile")[0]["changes"]["kept_in"])
    folder, _, name = path.rpartition(" ")
    make(kept_in if folder else office.finance, {name: "5\n6\n"})
    then = contents(office.finance)
    result = office.solver("duty", "approve", "reconcile")
    assert (result.status, contents(office.finance), len(office.json("inbox"))) == (1, then, 1)
    assert name in result.stderr.partition("checked")[2]


def test_a_long_diff_hides_no_deletion_and_a_narrowed_duty_approves_none(office):
    before = contents(make(office.finance, {"m-contract.txt": "Signed."}))
    office.duty(approve=True)
    perform(office, shell("seq 3000 | tee a.txt > z.txt; rm m-contract.txt"))
    [item] = office.json("inbox")
    assert "deleted m-contract.txt" in item["question"]
    assert "This is not all" in item["question"]
    office.duty(approve=True, may_change=["a.txt", "z.txt"])
    assert office.solver("duty", "approve", "reconcile").status == 1
    assert contents(office.finance) == before


def test_rejected_changes_are_dropped_and_the_next_run_hears_why(office, before):
    assert office.solver("duty", "reject", "reconcile", "--run", 2).status == 2
    office.solver("duty", "pause", "reconcile")
    rejected = office.solver("duty", "reject", "reconcile", "--because", "Add the VAT.")
    assert (rejected.status, "It is paused." in rejected.stdout) == (0, True)
    office.solver("duty", "resume", "reconcile")
    assert (contents(office.finance), office.json("inbox")) == (before, [])
    assert office.solver("duty", "approve", "reconcile").status == 2
    perform(office, write("5\n", "total.txt"))
    assert "Run 1 ended as rejected" in office.server.asked[-1].text
    assert "Add the VAT." in office.server.asked[-1].text


@pytest.mark.parametrize(("job", "total"), [("approve", "5\n"), ("reject", "0\n")])
def test_the_ui_has_a_job_for_each_decision(office, before, job, total):
    config = {"ops": {f"{job}_changes": {"config": {"id": "reconcile", "run": 1}}}}
    with launcher(office.workspace) as dagster:
        dagster.run(job, config=config)
    assert ((office.finance / "total.txt").read_text(), office.json("inbox")) == (total, [])


def test_with_no_criteria_a_question_applies_nothing_unapproved(office):
    office.duty(approve=True)
    perform(office, write("1"), call("escalate", question="Is it ours?"))
    assert contents(office.finance) == {}


def test_a_run_that_changes_nothing_needs_no_approval(office):
    office.duty(approve=True)
    assert (perform(office).ending, office.json("inbox")) == ("finished", [])


def test_a_dry_run_shows_the_changes_and_leaves_no_trace(office):
    office.duty(produces="total.txt", checks=IS_FIVE)
    for total, status in (("5", 0), ("6", 1)):
        office.server.responder = lambda _: "Done."
        office.server.script(call("note", key="a", value="b"), shell(f"echo {total} > total.txt"))
        result = office.solver("duty", "run", "reconcile", "--dry-run")
        assert (result.status, f"+{total}" in result.stderr) == (status, True)
    office.server.script(call("escalate", question="Is it ours?"))
    [asked] = office.json("duty", "run", "reconcile", "--dry-run")
    assert (asked["ending"], asked["text"], asked["changed"]) == ("escalated", "Is it ours?", [])
    assert (contents(office.finance), office.notes(), office.json("inbox")) == ({}, {}, [])
    assert (office.endings("duty", "reconcile"), office.due_duties()) == ([], ["reconcile"])


def test_duty_check_runs_each_check_on_the_folder_with_no_model(office):
    office.duty(produces="total.txt", checks=[IS_FIVE, "touch litter"])
    failed = office.solver("duty", "check", "reconcile", "--json")
    assert (failed.status, [it["passed"] for it in failed.lines]) == (1, [False, True])
    before = contents(make(office.finance, {"total.txt": "5\n"}))
    assert office.solver("duty", "check", "reconcile").status == 0
    assert (contents(office.finance), office.server.asked) == (before, [])
