"""Old versions last through a lost ledger and a wrong clock, and go when their time is up."""

import json
import shutil
from datetime import timedelta

import pytest
import time_machine

from solver_dagster.agents.routines.history import History
from solver_dagster.core import clock
from solver_dagster.core.ledger import WorkKey
from tests.agents.changes.trees import contents, make
from tests.agents.routines.office import perform, write
from tests.cli_runner import solver


@pytest.fixture
def original(office):
    office.duty()
    return contents(make(office.finance, {"a.csv": "original"}))


def undo(office, *options):
    return office.solver("duty", "undo", "reconcile", *options)


def lose_the_ledger(office):
    for path in office.workspace.state.glob("ledger.*"):
        path.unlink()


def test_a_restored_ledger_undoes_its_own_run(office, original):
    perform(office, write("changed", "a.csv"))
    backup = office.solver("backup").stdout.strip()
    lose_the_ledger(office)
    assert perform(office, write("new", "report.md")).number == 1
    assert office.solver("restore", backup).status == 0
    perform(office)

    assert undo(office).status == 0
    assert contents(office.finance).items() > original.items()
    assert (office.finance / "report.md").read_text() == "new"
    assert len(list(office.workspace.state.glob("changes/reconcile/*/new/report.md"))) == 1


def test_undo_takes_no_other_runs_changes_for_its_own(office, original):
    perform(office, write("1", "a.csv")), perform(office, write("2", "a.csv"))
    stores = office.workspace.state / "changes/reconcile"
    shutil.rmtree(stores / "2")
    shutil.copytree(stores / "1", stores / "2")
    refused = undo(office)
    assert (refused.status, "run 2 of the duty reconcile are missing" in refused.stderr) == (2, 1)
    assert (office.finance / "a.csv").read_text() == "2"


def test_undo_in_a_copied_workspace_changes_only_the_copy(office, original, tmp_path):
    perform(office, write("changed", "a.csv"))
    copy = shutil.copytree(office.root, tmp_path / "copy")
    assert solver("duty", "undo", "reconcile", workspace=copy).status == 0
    assert contents(copy / "departments/finance") == original != contents(office.finance)


def test_changes_that_were_kept_with_no_id_can_be_undone(office, original):
    run = perform(office, write("changed", "a.csv"))
    History(office.ledger, WorkKey("duty", "reconcile")).save(run.model_copy(update={"id": None}))
    record = office.workspace.state / "changes/reconcile/1/changes.json"
    stored = json.loads(record.read_text())
    record.write_text(
        json.dumps(
            {key: stored[key] for key in ("state", "changes")} | {"folder": str(office.finance)}
        )
    )
    perform(office)
    assert (undo(office).status, contents(office.finance)) == (0, original)


@pytest.mark.parametrize(("first", "second"), [(0, 40), (-40, 0)])
def test_a_wrong_clock_deletes_no_old_version(office, original, first, second):
    now = clock.now()
    for days, script in [(first, [write("changed", "a.csv")]), (second, []), (second, [])]:
        with time_machine.travel(now + timedelta(days=days)):
            perform(office, *script)
    perform(office)
    assert (undo(office).status, contents(office.finance)) == (0, original)


def test_old_versions_go_after_their_time_and_with_their_runs(office, original):
    office.configure(duties={"kept_runs": 2, "keep_changes": "1h"})
    perform(office, write("changed", "a.csv"))
    with time_machine.travel(clock.now() + timedelta(hours=2)):
        perform(office)
        assert "keep_changes" in undo(office).stderr
        assert office.json("duty", "show", "reconcile")[0]["changed"] == ["a.csv"]
        perform(office)
    assert list((office.workspace.state / "changes/reconcile").iterdir()) == []
