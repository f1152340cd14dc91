"""A duty shares its folder with other duties and with people."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from solver_dagster.agents.changes import change_set, working_copy
from solver_dagster.agents.duties import evaluation
from solver_dagster.agents.duties.turns import turn_in
from solver_dagster.core.errors import Busy
from tests.agents.changes.trees import make
from tests.agents.routines.office import perform, run_duty, shell, write

INVOICE = "n=$(($(cat counter) + 1)); echo $n > counter; mktemp invoice-$n.XXX"


def test_two_duties_issue_two_numbers(office):
    make(office.finance, {"counter": "41\n"})
    (
        office.duty("a", may_change="*", checks=["true"]),
        office.duty("b", may_change="*", checks=["true"]),
    )
    both_have_begun = threading.Barrier(2)

    def respond(asked):
        if asked.tool_results:
            return "Done."
        with pytest.raises(threading.BrokenBarrierError):
            both_have_begun.wait(1)
        return shell(INVOICE)

    office.server.responder = respond
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda name: run_duty(office.workspace, name, "now"), "ab"))
    assert [run.verified for run in runs] == [True, True]
    assert sorted(path.stem for path in office.finance.glob("i*")) == ["invoice-42", "invoice-43"]


def test_a_turn_covers_the_folders_above_and_below_and_no_other(office):
    def turn(path):
        return turn_in(office.ledger, office.root / path, timedelta(0))

    with turn("a/b"), turn("a/bc"):
        for path in ("a", "a/b", "a/b/c"):
            with pytest.raises(Busy, match="another duty"), turn(path):
                pass
    with turn("a"):
        pass


def test_the_same_change_by_someone_else_is_a_conflict(office):
    make(office.finance, {"counter": "41\n"})
    office.duty()
    office.server.responder = lambda _: make(office.finance, {"counter": "42\n"}) and "Done."
    assert perform(office, shell(INVOICE)).ending == "changed_meanwhile"
    assert list(office.finance.glob("invoice*")) == []


@pytest.fixture(params=["copy", "overlay"])
def saving(request, office, monkeypatch):
    """A person saves these files, one set each time that the checks have just run."""
    monkeypatch.setattr(working_copy, "COPIED_FILES", 0 if request.param == "overlay" else 500)
    make(office.finance, {"in/amount": "1", "diary": "0"})
    office.duty(may_change="*", checks=["cat in/* | cmp - total"])
    saves, run_checks = [], evaluation.run_checks

    def checks_then_a_save(*arguments):
        results = run_checks(*arguments)
        make(office.finance, saves.pop(0) if saves else {})
        return results

    monkeypatch.setattr(evaluation, "run_checks", checks_then_a_save)
    return saves


@pytest.mark.parametrize(
    ("saves", "ending"),
    [
        ([{"in/amount": "2"}], "changed_meanwhile"),
        ([{"in/more": "2"}], "changed_meanwhile"),
        ([{"in/amount": "1"}] * 3, "changed_meanwhile"),
        ([{"in/amount": "1"}], "finished"),
        ([{"diary": "x" * length} for length in range(2, 9)], "finished"),
    ],
)
def test_checks_count_only_for_the_folder_that_they_read(office, saving, saves, ending):
    saving += saves
    run = perform(office, write("1", "total"))
    is_finished = ending == "finished"
    assert (run.ending, run.verified, run.steps) == (ending, is_finished, 2)
    assert (office.finance / "total").exists() == is_finished


def test_a_save_in_the_last_moment_counts_too(office, saving, monkeypatch):
    monkeypatch.setattr(change_set, "_flush", lambda _: make(office.finance, {"in/amount": "2"}))
    run = perform(office, write("1", "total"))
    assert (run.ending, run.changed) == ("changed_meanwhile", [])
    assert "changed in/amount" in run.text
