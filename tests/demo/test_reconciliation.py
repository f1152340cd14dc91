from openpyxl import load_workbook

from solver_dagster.cli.context import launcher
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.demo.reconciliation import ANSWER, reconcile
from tests.cli_runner import configure, solver


def test_the_duty_goes_through_question_answer_approval_and_undo(tmp_path):
    configure(tmp_path, model={"provider": "replay"})
    workspace, told, told_again = Workspace.open(tmp_path), [], []
    with launcher(workspace) as dagster:
        reconcile(workspace, dagster, told.append)
        reconcile(workspace, dagster, told_again.append)

    assert told == told_again
    runs = solver("duty", "show", "reconcile", "--json", workspace=tmp_path).lines
    assert [run["ending"] for run in runs] == ["escalated", "finished"]
    assert (runs[1]["verified"], runs[1]["changed"]) == (True, ["books.xlsx"])
    assert ANSWER in solver("duty", "show", "reconcile", "--run", 2, workspace=tmp_path).stdout
    assert (runs[1]["decided_at"] is None, runs[1]["changes"]["state"]) == (False, "undone")
    assert "+C6: 12,500.00" in "\n".join(told)
    assert load_workbook(tmp_path / "departments/finance/books.xlsx")["Payments"].max_row == 3
