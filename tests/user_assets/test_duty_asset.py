import dagster as dg
import pytest

from solver_dagster import SolverError, duty_asset
from tests.agents.routines.office import perform, write
from tests.servers import gemini
from tests.user_assets.runs import failure, made, verdicts, waiting

CRITERIA = {"produces": ["total.txt"], "protect": ["bank.csv"], "checks": ["grep -x 5 total.txt"]}
MET = {"protect_bank_csv": True, "produces_total_txt": True, "check_grep_x_5_total_txt": True}
RIGHT, WRONG = (write("5\n", "total.txt"), "Done."), (write("6\n", "total.txt"), "Done.")
BOOKS = dg.AssetSelection.assets("reconcile").downstream()


@pytest.fixture
def books(project, office):
    """Makes a project in which the duty lies between two of the user's assets."""

    @dg.asset
    def bank_export() -> None:
        (office.finance / "bank.csv").write_text("2\n3\n")

    @dg.asset(deps=["reconcile"])
    def report() -> str:
        return (office.finance / "total.txt").read_text()

    def make(**keys):
        office.duty(**CRITERIA | keys)
        return project(bank_export, duty_asset("reconcile", deps=["bank_export"]), report)

    return make


def test_criteria_are_checks_and_only_an_applied_run_is_materialised(books, office):
    office.server.script(*WRONG, "Done.", "Done.")
    project, unmet = books(), MET | {"check_grep_x_5_total_txt": False}
    result = project.run()
    assert (list(made(result)), verdicts(result)) == (["bank_export"], unmet)
    assert "criteria_not_met" in failure(result)

    office.server.script(*WRONG, *RIGHT)
    result = project.run()
    assert (result.output_for_node("report"), verdicts(result)) == ("5\n", MET)
    assert made(result)["reconcile"]["verified"] is True

    (office.finance / "total.txt").write_text("7\n")
    result = project.run(dg.AssetSelection.all_asset_checks())
    assert verdicts(result) == {"check_grep_x_5_total_txt": False}


@pytest.mark.parametrize("decision", ["approve", "reject"])
def test_changes_that_wait_for_approval_are_not_made_twice(books, office, decision):
    office.server.script(*RIGHT)
    project = books(approve=True)
    assert "solver duty approve reconcile" in waiting(project.run())
    assert ("approval" in waiting(project.run(BOOKS)), project.due(days=9)) == (True, [])

    assert office.solver("duty", decision, "reconcile").status == 0
    result = project.resume()
    if decision == "approve":
        assert (list(made(result)), verdicts(result)) == (["reconcile", "report"], MET)
    else:
        assert (made(result), "rejected" in failure(result)) == ({}, True)
    assert (len(office.server.asked), project.due(days=9)) == (2, [])


def test_an_approved_run_does_not_stand_for_a_newer_upstream(books, office):
    office.server.script(*RIGHT, write("5\n\n", "total.txt"), "Done.")
    project = books(approve=True)
    project.run()
    assert office.solver("duty", "approve", "reconcile").status == 0
    assert "approval" in waiting(project.run())
    assert len(office.server.asked) == 4


def test_a_question_waits_and_the_duty_may_be_finished_elsewhere(books, office):
    office.server.script(gemini.call("escalate", question="Is 3 a fee?"))
    project = books()
    assert ("Is 3 a fee?" in waiting(project.run()), project.due(days=9)) == (True, [])
    office.ledger.inbox.answer(office.ledger.inbox.waiting()[0].id, "No.")
    perform(office, *RIGHT)
    assert list(made(project.resume())) == ["reconcile", "report"]
    assert len(office.server.asked) == 3


def test_a_spent_quota_waits_as_long_as_the_duty_does(books, office):
    office.server.responder = lambda _: gemini.PER_DAY
    project = books()
    assert ("quota" in waiting(project.run()), project.due()) == (True, [])
    assert len(project.due(days=1)) == 1


def test_a_broken_file_fails_its_asset_and_not_the_code_location(project, office):
    office.duty("month-end", every="often")
    asset = duty_asset("month-end", key_prefix="books", workspace=office.root)
    assert asset.key == dg.AssetKey(["books", "month_end"])
    assert "month-end.toml" in failure(project(asset).run())
    with pytest.raises(SolverError, match="there is no duty month_end"):
        duty_asset("month_end")
