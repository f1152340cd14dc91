import signal
from itertools import count

import pytest

from solver_dagster.core.ledger import WorkKey
from solver_dagster.core.models.gateway import Gateway
from tests.agents.routines.killer import run_until_commit
from tests.agents.routines.office import run_duty, run_task
from tests.daemon import wait_until
from tests.forks import Fork
from tests.servers.gemini import Turn, call
from tests.servers.loopback import HANG


@pytest.fixture
def kill_at_each_point(office):
    """Yields the id of a fresh routine after each kill, until one gets through its whole run."""
    names = (f"killed-{number}" for number in count())

    def points(kind, prepare):
        for commit in count(1):
            prepare(name := next(names))
            if (status := Fork(run_until_commit, kind, office.root, name, commit).wait()) == 0:
                assert commit > 2
                return
            assert status == -signal.SIGKILL
            yield name

    return points


def note_then_ask(asked):
    if not asked.tool_results:
        return call("note", key="first", value="1")
    return Turn(calls=[("note", {"key": "second", "value": "2"}), ("escalate", {"question": "Q?"})])


def questions(office, name):
    return [item for item in office.json("inbox") if item["key"].startswith(f"{name}/")]


def test_no_note_or_question_that_the_ledger_received_is_lost(office, kill_at_each_point):
    def prepare(name):
        office.duty(name)
        office.server.responder = note_then_ask

    gateway, reached = Gateway(office.workspace, office.ledger), set()
    for name in kill_at_each_point("duty", prepare):
        work = WorkKey("duty", name)
        steps = sum(bool(gateway.stored(work, f"run-1-step-{step}")) for step in (1, 2))
        reached.add(steps)
        assert questions(office, name) or name in office.due_duties()
        office.server.responder, before = (
            lambda _: "I have nothing to ask.",
            len(office.server.asked),
        )
        run_duty(office.workspace, name, "if_due")

        assert list(office.notes(name)) == ["first", "second"][:steps]
        assert [item["question"] for item in questions(office, name)] == ["Q?"] * (steps == 2)
        assert len(office.server.asked) == before + (steps < 2)
        assert name not in office.due_duties()
    assert reached == {0, 1, 2}


def test_a_waiting_duty_stays_waiting_and_an_answer_is_not_lost(office, kill_at_each_point):
    def ask(name):
        office.duty(name)
        office.server.script(call("escalate", question="Q?"))
        run_duty(office.workspace, name, "soon")

    def ask_and_answer(name):
        ask(name)
        office.solver("answer", questions(office, name)[0]["id"], f"Yes, {name}.")

    office.server.responder = lambda _: "Done."
    for name in kill_at_each_point("duty", ask_and_answer):
        run_duty(office.workspace, name, "if_due")
        assert office.endings("duty", name)[-1] == "finished"
        assert f"to act on in this run: Yes, {name}." in office.server.asked[-1].text

    for name in kill_at_each_point("duty", ask):
        assert name not in office.due_duties(days=2)
        assert run_duty(office.workspace, name, "now") is None
        assert len(questions(office, name)) == 1


def test_after_a_kill_a_due_time_is_still_owed_and_each_run_has_one_line(
    office, kill_at_each_point
):
    office.configure(automations={"enabled": True})
    office.server.responder = lambda _: "Done."

    def prepare(name):
        office.backdate(office.manifest(name, rrule="FREQ=YEARLY"), days=400)
        assert office.due_automations() == [name]

    for name in kill_at_each_point("automation", prepare):
        run_task(office.workspace, name, "if_due")
        lines = [record["summary"] for record in office.json("automation", "journal", name)]
        assert (office.endings("automation", name), lines) in [
            (["finished"], ["Done."]),
            (["interrupted", "finished"], ["interrupted", "Done."]),
        ]


def test_the_command_can_be_killed_and_run_again(office):
    office.duty()
    office.server.script(call("note", key="first", value="1"), HANG, "Done.")
    with office.start("duty", "run", "reconcile") as process:
        try:
            wait_until(lambda: len(office.server.asked) == 2, pause=0.1)
            assert office.json("duty", "list")[0]["state"] == "running"
        finally:
            process.kill()
    assert office.endings("duty", "reconcile") == ["interrupted"]
    assert "Noted." in office.solver("duty", "show", "reconcile", "--run", 1).stdout
    assert office.solver("duty", "run", "reconcile").status == 0
    assert "- first: 1" in office.server.asked[-1].text
