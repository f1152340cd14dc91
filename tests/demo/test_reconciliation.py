from solver_dagster.cli.context import launcher
from solver_dagster.core.config.workspace import Workspace
from solver_dagster.demo.reconciliation import ANSWER, reconcile
from tests.cli_runner import configure, solver


def test_the_duty_goes_through_question_answer_and_the_next_run(tmp_path):
    configure(tmp_path, model={"provider": "replay"})
    workspace, told, told_again = Workspace.open(tmp_path), [], []
    with launcher(workspace) as dagster:
        reconcile(workspace, dagster, told.append)
        reconcile(workspace, dagster, told_again.append)

    assert told == told_again
    runs = solver("duty", "show", "reconcile", "--json", workspace=tmp_path).lines
    assert [run["ending"] for run in runs] == ["escalated", "finished"]
    assert (runs[1]["verified"], runs[1]["changed"]) == (True, ["compare.py", "differences.csv"])
    assert ANSWER in solver("duty", "show", "reconcile", "--run", 2, workspace=tmp_path).stdout
    assert (tmp_path / "departments/finance/differences.csv").read_text().splitlines()[1:] == [
        "INV-104,135.00,180.00,45.00",
        "TRF-900,0,12500.00,12500.00",
    ]
